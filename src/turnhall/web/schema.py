"""The OpenAPI document, corrected where Litestar cannot know what the API does, or writes it wrongly."""

from typing import Any

from litestar.openapi.plugins import JsonRenderPlugin

from turnhall.web.access import AnyRequest
from turnhall.web.routes.auth import BODIES

Json = dict[str, Any]

_TEXT = {"schema": {"type": "string"}}
_OBJECT = {"schema": {"type": "object"}}
_REFUSAL = {
    "type": "object",
    "properties": {
        "status_code": {"type": "integer"},
        "code": {"type": "string", "description": "As in the native protocol."},
        "detail": {"type": "string"},
        "error": {"const": "404 Not Found"},
    },
    "anyOf": [{"required": ["status_code", "detail"]}, {"required": ["error"]}],
}
_ROWS = {"schema": {"type": "array", "items": {"type": "object"}}}


class SchemaPlugin(JsonRenderPlugin):
    """Serves the corrected document as JSON."""

    _rendered = b""

    def render(self, request: AnyRequest, openapi_schema: Json) -> bytes:
        """Render it only once, since anyone may ask and it holds the event loop for milliseconds."""
        if not self._rendered:
            document = _valid(openapi_schema)
            # This is stored with a player, and taken out of every answer.
            del document["components"]["schemas"]["PlayerRecord"]["properties"]["site_user"]
            for path, operations in document["paths"].items():
                for operation in operations.values():
                    _complete(path, operation)
            self._rendered = super().render(request, document)
        return self._rendered


def _valid(node: Any) -> Any:
    """Copy the schema with two corrections.

    `oneOf` becomes `anyOf`, since 1 is both an int and a float and so would fail it, and a tuple of like
    items becomes an array of fixed length.
    """
    if isinstance(node, list):
        return [_valid(item) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {"anyOf" if key == "oneOf" else key: _valid(value) for key, value in node.items()}
    if (items := copy.get("prefixItems")) and items.count(items[0]) == len(items):
        copy |= {"items": copy.pop("prefixItems")[0], "minItems": len(items), "maxItems": len(items)}
    return copy


def _complete(path: str, operation: Json) -> None:
    refusals: Json = {"application/json": {"schema": _REFUSAL}}
    if path in BODIES:  # These routes read their own bodies, and have Nope's errors.
        refusals = {"application/json": _OBJECT, "text/plain": _TEXT, "text/html": _TEXT}
        fields = {name: {"type": "string"} for name in BODIES[path]}
        body = {"schema": {"type": "object", "properties": fields, "required": [*fields]}}
        forms = {"application/json": body, "application/x-www-form-urlencoded": body}
        operation["requestBody"] = {"required": True, "content": forms}
    responses = {status: said for status, said in operation["responses"].items() if status < "400"}
    if any(parameter["name"] == "format" for parameter in operation.get("parameters", ())):
        responses[min(responses)]["content"] = {"application/json": _ROWS, "text/csv": _TEXT}
    if path == "/metrics":
        responses["200"]["content"] = {"text/plain": _TEXT}
    if path == "/healthz":  # Litestar labels an error with the media type of the answer.
        refusals["text/plain"] = _TEXT
    operation["responses"] = responses | {
        "4XX": {"description": "Refused", "content": refusals},
        "503": {"description": "The server is stopping, full, or cannot save", "content": refusals},
    }
