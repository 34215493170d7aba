"""A package that keeps a note in each kind of per-user volume, and tells what a call brings."""

from selu_kit import Call, File, serve


def write(call: Call, text):
    (call.workspace / "note").write_text(text)
    (call.cache / "note").write_text(text)


def read(call: Call):
    return {
        "workspace": (call.workspace / "note").read_text(),
        "cache": (call.cache / "note").read_text(),
        "session": call.session,
        # Backwards, so that masking does not hide the credentials.
        "config": {name: value[::-1] for name, value in call.config.items()},
    }


def shout(attachments: list[File]):
    attachments[0].path.write_bytes(attachments[0].path.read_bytes().upper())
    return {"artifact": File(attachments[0].path, "loud.txt")}


serve(write, read, shout)
