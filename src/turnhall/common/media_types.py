"""The media type of each kind of file that a browser is given."""

import mimetypes

# The module's own functions believe the machine, and Windows' registry can call a script plain text,
# which browsers will not run. A new table has only what Python knows.
MEDIA_TYPES = mimetypes.MimeTypes()
for _suffix, _type in {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".ogg": "audio/ogg",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}.items():
    MEDIA_TYPES.add_type(_type, _suffix)
