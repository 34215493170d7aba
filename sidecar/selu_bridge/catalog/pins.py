"""Hashes the definition of a tool that an administrator approves.

Only the manifest's content and the image count, not the version of the bridge.
Sites store these hashes: changing a key here would hold every released tool. So a key that is newer
than 0.2.0 counts only if the manifest has it.
"""

from selu_bridge.core.jsontext import JsonObject, digest
from selu_bridge.manifests.capability import Capability, Tool


def of_capability(capability: Capability, image_id: str | None) -> JsonObject:
    """The part of the definition that all of a capability's tools share."""
    manifest, translations = capability.manifest, capability.translations
    return {
        "image_id": image_id,
        "label": manifest.bridge.label or translations.agent.name,
        "description": manifest.bridge.description or translations.agent.description,
        "translations": {
            locale: {".".join(key): text for key, text in texts.items()}
            for locale, texts in translations.texts.items()
        },
        "settings": manifest.bridge.settings,
        "prompts": capability.prompts,
        "requests": manifest.requests,
        "credentials": {credential.name: credential.scope for credential in manifest.credentials},
        "class": manifest.kind,
        "shared": manifest.is_shared,
        **_present(
            hooks=manifest.bridge.hooks.of_site,
            locale=manifest.bridge.locale,
            views=[view.model_dump(exclude_unset=True) for view in manifest.bridge.views],
            mcp=manifest.is_mcp,
            entrypoint=manifest.bridge.entrypoint,
            args=manifest.bridge.args,
        ),
    }


def of_tool(tool: Tool) -> JsonObject:
    spec = tool.spec
    return {
        "label": spec.bridge.label,
        "description": spec.description,
        "input_schema": spec.input_schema,
        "output_schema": spec.bridge.output_schema,
        "marks": spec.annotations,
        "deduplicate_seconds": spec.bridge.deduplicate_seconds,
        "background": spec.bridge.background,
        **_present(
            prepare=spec.bridge.prepare,
            activity=spec.bridge.activity,
            attachments=spec.bridge.attachments,
            digest=spec.bridge.digest,
        ),
    }


def _present(**keys: object) -> JsonObject:
    return {key: value for key, value in keys.items() if value}


def pin(capability_digest: str, tool: Tool) -> str:
    return digest(capability_digest, of_tool(tool))
