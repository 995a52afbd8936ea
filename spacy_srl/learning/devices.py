"""Selection of the PyTorch device and of its floating-point precision."""

import torch


def select_device() -> torch.device:
    """Return the CUDA device if one is available, and otherwise the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def create_autocast(device: torch.device) -> torch.autocast:
    """Create a bfloat16 autocast context, enabled only if `device` supports it in hardware.

    Emulated bfloat16 is slower than float32.
    """
    if device.type == "cuda":
        # cuDNN attention builds a new execution plan for each batch shape.
        torch.backends.cuda.enable_cudnn_sdp(False)
        supports_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        supports_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, supports_bfloat16)
