"""NVIDIA's Parakeet: a Conformer encoder with a token-and-duration transducer (TDT)."""
