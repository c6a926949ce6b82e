import contextlib
import io
import logging
import warnings

import torch
from torch import Tensor, nn

from . import _core
from ._batch import ENCODINGS
from ._known import alone, module_of
from ._models import PLIES_PER_UNIT, encode, heads_of, interface_of, wdl_logits

# Their numbers of moves are unlike any other size, and so can be told from those.
_EXAMPLES = ["startpos moves e2e4 e7e5 g1f3", "startpos moves e2e4", "startpos"]


class _Exported(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model, self.interface = model, interface_of(model)

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        named = dict(zip(self.interface.inputs.values(), inputs, strict=True))
        heads = heads_of(self.interface.call(self.model, named))
        wdl = wdl_logits(heads["value"], inputs[0].shape[0]).softmax(1)
        if "moves_left" not in heads:
            return heads["policy"], wdl
        return heads["policy"], wdl, heads["moves_left"].flatten().relu() * PLIES_PER_UNIT


def to_onnx(network: _core.Network) -> bytes:
    exported = _Exported(module_of(network, "cpu").model).eval()
    encoding, names = exported.interface.encoding, [*exported.interface.inputs.values()]
    batch, fewer_moves = encode(_EXAMPLES, encoding), encode(_EXAMPLES[1:], encoding)
    positions, moves = torch.export.Dim("positions"), torch.export.Dim("moves")
    shapes = [
        {0: positions}
        | ({1: moves} if batch[name].shape[1:] != fewer_moves[name].shape[1:] else {})
        for name in names
    ]
    inputs = [batch[name].contiguous() for name in names]
    outputs = ["policy", "wdl", "moves_left"][: len(exported(inputs))]
    # It talks of operators that nobody uses, and standard output may be the file.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with alone(), warnings.catch_warnings(action="ignore"):
        with contextlib.redirect_stdout(io.StringIO()):
            program = torch.onnx.export(
                exported,
                (inputs,),
                input_names=names,
                output_names=outputs,
                dynamic_shapes=[shapes],
                dynamo=True,
                optimize=False,  # with onnxscript 0.5, it changes the outputs of our resnets
            )
    assert program is not None
    # The exporter notes each operator's source, with the paths of this computer.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.model.producer_name, program.model.producer_version = "shahmat", _core.version()
    program.model.metadata_props["encoding"] = ENCODINGS[encoding].stored_as
    written: bytes = program.model_proto.SerializeToString()
    return written
