"""What can go wrong. Each error has a stable code, and a message that says what to change."""


class FewtoneError(Exception):
    status = 500
    code = "internal_error"
    title = "Internal error"


class MalformedBodyError(FewtoneError):
    status, code, title = 400, "malformed_body", "Malformed body"


class NoImageError(FewtoneError):
    status, code, title = 400, "no_image", "No image"


class UnauthorizedError(FewtoneError):
    status, code, title = 401, "unauthorized", "Missing or wrong API key"


class UploadTimeoutError(FewtoneError):
    status, code, title = 408, "upload_timeout", "The upload stalled"


class TooLargeError(FewtoneError):
    status, code, title = 413, "too_large", "Too large"


class UnsupportedImageError(FewtoneError):
    status, code, title = 415, "unsupported_image", "Unsupported image"


class InvalidOptionsError(FewtoneError):
    status, code, title = 422, "invalid_options", "Invalid options"


class DamagedImageError(FewtoneError):
    status, code, title = 422, "damaged_image", "Damaged image"


class NoDataError(FewtoneError):
    status, code, title = 422, "no_data", "No pixel holds data"


class DoesNotFitError(FewtoneError):
    status, code, title = 422, "does_not_fit", "The picture exceeds max_bytes"


class ClientLeftError(FewtoneError):
    status, code, title = 499, "client_left", "The client left"  # seen only in the log and the metrics


class BusyError(FewtoneError):
    status, code, title = 503, "busy", "The queue is full"
