"""The parts of `client.py`: what is sent to an LLM, how, and what comes back."""
