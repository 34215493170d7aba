"""Parsing a Dockerfile."""

import pytest

from selu_bridge.images.dockerfile import Dockerfile


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("\ufefffrom a:1 as One\r\nFROM one\r\nCOPY --from=0 x y\r\nFROM scratch", ["a:1"]),
        (
            'ARG V="3" BASE=x\nARG P=py:${V}\nFROM $P\nFROM ${BASE}\nFROM ${N:-d}',
            ["py:3", "z", "d"],
        ),
        ("FROM \\\n# why\n\n  --platform=linux/arm64 \\  \n a\nCOPY --from=b x \\", ["a", "b"]),
        ("# escape=`\nFROM `\n a\nWORKDIR c:\\\nFROM b", ["a", "b"]),
        ("FROM a\nRUN --mount=type=bind,from=b,target=/x tool --from=c", ["a", "b"]),
        ("FROM a\nRUN python <<'END'\nfrom os import path\nEND\nFROM b", ["a", "b"]),
        ("FROM a\nRUN echo $((1 <<2))\nFROM b", ["a", "b"]),
        ("FROM a AS a\nARG LATE=b\nFROM x$LATE", ["a", "x"]),
    ],
)
def test_every_image_that_a_builder_would_pull_is_found(text, needs):
    assert [need.image for need in Dockerfile(text).needs({"BASE": "z"})] == needs


def test_only_what_a_build_can_do_without_is_dropped_and_lines_keep_their_numbers():
    dockerfile = Dockerfile(
        "# syntax=docker/dockerfile:1\n# escape=\\\nFROM --platform=$BUILDPLATFORM a\n"
        "RUN --mount=target=/c,type=cache \\\n  --mount=type=secret,id=s make --mount=type=cache\n"
        "CMD x"
    )

    assert dockerfile.rewritten(for_legacy_builder=True) == (
        "# escape=\\\n\nFROM a\nRUN --mount=type=secret,id=s make --mount=type=cache\n\nCMD x"
    )
    modern = dockerfile.rewritten(for_legacy_builder=False)
    assert ("syntax" in modern, "target=/c" in modern) == (False, True)
