"""Why a request failed, in a few words that can be counted."""

import errno
import socket
import ssl

from thresher.messages import N_

TIMEOUT = N_("timeout")
STOPPED = N_("stopped")
NOT_ALLOWED = N_("address not allowed")
TOO_LARGE = N_("too large")
TRUNCATED = N_("truncated")
UNKNOWN_ENCODING = N_("unknown encoding")
CLOSED = N_("connection closed")
BAD_RESPONSE = N_("bad response")
PROXY_FAILED = N_("proxy failed")

# A retry cannot help. A certificate can be renewed and a name can come back, so neither is here.
PERMANENT = {NOT_ALLOWED, TOO_LARGE, UNKNOWN_ENCODING}

# By OpenSSL's X509_V_ERR codes.
_CERTIFICATE_FAULTS = {
    9: N_("certificate not yet valid"),
    10: N_("certificate expired"),
    62: N_("certificate for another host"),
    64: N_("certificate for another host"),
}
_OLD_TLS = {
    "UNSUPPORTED_PROTOCOL",
    "TLSV1_ALERT_PROTOCOL_VERSION",
    "UNSAFE_LEGACY_RENEGOTIATION_DISABLED",
    "DH_KEY_TOO_SMALL",
    "WRONG_SIGNATURE_TYPE",
}
_RELAX = "; " + N_("fetch.insecure_hosts can accept it")
_CAUSES: tuple[tuple[type[BaseException], str], ...] = (
    (socket.gaierror, N_("name not found")),
    (TimeoutError, TIMEOUT),
    (ConnectionRefusedError, N_("connection refused")),
    (ConnectionError, CLOSED),
    (ssl.SSLEOFError, CLOSED),
    (ssl.SSLError, N_("TLS failed")),
)


class FetchError(Exception):
    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


def explain(error: Exception) -> FetchError:
    if isinstance(error, FetchError):
        return error
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = _CERTIFICATE_FAULTS.get(error.verify_code, N_("certificate not trusted"))
        return FetchError(cause, error.verify_message + _RELAX)
    if isinstance(error, ssl.SSLError) and getattr(error, "reason", None) in _OLD_TLS:
        return FetchError(N_("TLS too old"), error.reason.lower().replace("_", " ") + _RELAX)
    if isinstance(error, OSError) and error.errno in (errno.ENETUNREACH, errno.EHOSTUNREACH):
        return FetchError(N_("host unreachable"), str(error))
    for kind, cause in _CAUSES:
        if isinstance(error, kind):
            return FetchError(cause, str(error)[:200])
    return FetchError(N_("request failed"), repr(error)[:200])
