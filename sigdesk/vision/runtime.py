"""Runs one ONNX model: on CUDA where that works, and otherwise on the CPU, saying why."""

import ctypes
import io
import os
import sys
import threading
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache

import numpy as np

from sigdesk.language import tr

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # only heeded before the import
import onnxruntime

from sigdesk.errors import ModelError
from sigdesk.heap import hand_back_memory

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# TF32 would move scores in the third decimal, and a search for the best kernel takes seconds for each shape.
_CUDA_OPTIONS = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}
IN_FLOATING_POINT = "session.disable_quant_qdq"
onnxruntime.set_default_logger_severity(4)  # failures reach the user through Device.reason


@dataclass(frozen=True)
class Device:
    name: str  # "CPU" or "CUDA"
    reason: str = ""  # why a GPU that is present goes unused


@cache
def cuda_obstacle() -> str | None:
    """Why CUDA cannot be used: "" if there is no NVIDIA GPU, and None if it is worth trying."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return ""
    status, version = driver.cuInit(0), ctypes.c_int()
    if status in (34, 100):  # a stub of the driver, or a driver with no GPU
        return ""
    if status:
        return tr("the NVIDIA driver does not start (CUDA error {})").format(status)
    driver.cuDriverGetVersion(ctypes.byref(version))
    if version.value < 13000:
        return tr("the NVIDIA driver offers CUDA {}, and 13 is needed").format(version.value // 1000)
    if _CUDA not in onnxruntime.get_available_providers():
        return tr("the installed ONNX Runtime has no CUDA support: install onnxruntime-gpu")
    return None


@cache
def _load_cuda_libraries() -> None:
    # It prints what it could not load, which would spoil a command's JSON. Device.reason tells the user.
    with redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()


class Model:
    """One ONNX model, which is loaded when it is first used. Any thread may call `run`."""

    def __init__(self, role: str, data: bytes, *, gpu: bool = True, threads: int | None = None) -> None:
        self._role, self._data, self._gpu, self._threads = role, data, gpu, threads
        self._lock = threading.Lock()
        self._session: onnxruntime.InferenceSession | None = None
        self._device = Device("CPU")

    @property
    def device(self) -> Device:
        """Where it runs; certain only after a first run."""
        self._started()
        return self._device

    @property
    def input_shape(self) -> list[int | str]:
        """The first input's shape, with names for the sizes that may vary."""
        return self._started().get_inputs()[0].shape

    @property
    def metadata(self) -> dict[str, str]:
        return self._started().get_modelmeta().custom_metadata_map

    def run(self, **inputs: np.ndarray) -> list[np.ndarray]:
        session = self._started()
        try:
            return session.run(None, inputs)
        except Exception as error:  # ONNX Runtime's errors share no other base class
            if session.get_providers()[0] != _CUDA:
                raise ModelError(
                    tr("the model {}.onnx failed: {}").format(self._role, _first_line(error))
                ) from error
            with self._lock:
                self._use_cpu(tr("the GPU failed while running: {}").format(_first_line(error)))
            return self.run(**inputs)

    def _started(self) -> onnxruntime.InferenceSession:
        with self._lock:
            if self._session is None:
                obstacle = cuda_obstacle() if self._gpu else ""
                if obstacle is None:
                    obstacle = self._try_cuda()
                if obstacle is not None:
                    self._use_cpu(obstacle)
                hand_back_memory()
            return self._session

    def _try_cuda(self) -> str | None:
        _load_cuda_libraries()
        try:
            session = self._open([(_CUDA, _CUDA_OPTIONS), _CPU])
        except Exception as error:
            return tr("CUDA did not start: {}").format(_first_line(error))
        if session.get_providers()[0] != _CUDA:
            return tr("the CUDA 13 or cuDNN 9 libraries are missing")
        self._session, self._device = session, Device("CUDA")
        return None

    def _use_cpu(self, reason: str) -> None:
        try:
            self._session, self._device = self._open([_CPU]), Device("CPU", reason)
        except Exception as error:
            raise ModelError(
                tr("the model {}.onnx cannot be loaded: {}").format(self._role, _first_line(error))
            ) from error

    def _open(self, providers: list) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads or 0
        options.enable_cpu_mem_arena = False  # it would hold some 40 MB a process, and gains no time
        # Spinning threads would take the cores from the next model and from the window.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if providers != [_CPU]:
            # CUDA has no eight-bit convolutions. This widens the weights once, and keeps the same rounding.
            options.add_session_config_entry(IN_FLOATING_POINT, "1")
        return onnxruntime.InferenceSession(self._data, options, providers, enable_fallback=False)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
