"""The options of a chat that its extraction has to repeat."""

# Ollama loads a model anew when one of its runner's options differs from the last request's.
RUNNER_OPTIONS = (
    "num_ctx",
    "num_batch",
    "num_gpu",
    "main_gpu",
    "num_thread",
    "use_mmap",
    "use_mlock",
)
CHAT_OPTIONS = (*RUNNER_OPTIONS, "keep_alive", "think")
