"""What `embedder` and `entailment` run on: local ONNX models, or an endpoint."""
