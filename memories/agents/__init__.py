"""The agent memory protocol of cllama and claw: /recall, /retain and /forget."""
