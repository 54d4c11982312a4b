"""Policy profiles, and the rules that judge a candidate memory: scores in, verdict out."""
