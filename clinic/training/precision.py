"""Whether training may compute in bfloat16."""

import torch


def has_bfloat16() -> bool:
    """Say whether the processor has bfloat16. Emulating it is slower than float32."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
