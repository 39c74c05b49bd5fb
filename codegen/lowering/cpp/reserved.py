"""The names that generated C++ cannot use as they stand."""

import operator
import re
from functools import cache
from pathlib import Path

from ...schema.model.tables import DTYPES

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval
    constexpr constinit continue decltype default delete do double dynamic_cast else enum
    explicit export extern false float for friend goto if inline int long mutable namespace new
    noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true try typedef typeid typename typeof union
    unsigned using virtual void volatile wchar_t while xor xor_eq
"""
# From the C library, POSIX and CUDA, apart from the families that `_PATTERN` covers.
_MACROS = """
    ACCESSPERMS ALLPERMS BUFSIZ CSIGNAL CUDARTAPI DEFFILEMODE E2BIG EACCES EADDRINUSE
    EADDRNOTAVAIL EADV EAFNOSUPPORT EAGAIN EALREADY EBADE EBADF EBADFD EBADMSG EBADR EBADRQC
    EBADSLT EBFONT EBUSY ECANCELED ECHILD ECHRNG ECOMM ECONNABORTED ECONNREFUSED ECONNRESET
    EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT EDQUOT EEXIST EFAULT EFBIG EHOSTDOWN
    EHOSTUNREACH EHWPOISON EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR EISNAM
    EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT EL2NSYNC EL3HLT EL3RST ELIBACC ELIBBAD ELIBEXEC
    ELIBMAX ELIBSCN ELNRNG ELOOP EMEDIUMTYPE EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG
    ENAVAIL ENETDOWN ENETRESET ENETUNREACH ENFILE ENOANO ENOBUFS ENOCSI ENODATA ENODEV ENOENT
    ENOEXEC ENOKEY ENOLCK ENOLINK ENOMEDIUM ENOMEM ENOMSG ENONET ENOPKG ENOPROTOOPT ENOSPC ENOSR
    ENOSTR ENOSYS ENOTBLK ENOTCONN ENOTDIR ENOTEMPTY ENOTNAM ENOTRECOVERABLE ENOTSOCK ENOTSUP
    ENOTTY ENOTUNIQ ENXIO EOF EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPFNOSUPPORT EPIPE EPROTO
    EPROTONOSUPPORT EPROTOTYPE ERANGE EREMCHG EREMOTE EREMOTEIO ERESTART ERFKILL EROFS ESHUTDOWN
    ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE ESTRPIPE ETIME ETIMEDOUT ETOOMANYREFS ETXTBSY
    EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL INFINITY L_ctermid L_cuserid L_tmpnam
    MAXFLOAT MINSIGSTKSZ NAN NFDBITS NGREG NSIG NULL NZERO P_tmpdir RETSIGTYPE SNAN SNANF
    SNANF128 SNANF32 SNANF32X SNANF64 SNANF64X SNANL WCONTINUED WEOF WEXITED WEXITSTATUS
    WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WNOHANG WNOWAIT WSTOPPED WSTOPSIG WTERMSIG
    WUNTRACED _tolower _toupper alloca assert assert_perror be16toh be32toh be64toh errno
    htobe16 htobe32 htobe64 htole16 htole32 htole64 i386 isalnum_l isalpha_l isascii isascii_l
    isblank_l iscntrl_l isdigit_l isgraph_l islower_l isprint_l ispunct_l isspace_l issubnormal
    isupper_l isxdigit_l le16toh le32toh le64toh linux major makedev math_errhandling minor
    offsetof pthread_cleanup_pop pthread_cleanup_pop_restore_np pthread_cleanup_push
    pthread_cleanup_push_defer_np sa_handler sa_sigaction sched_priority setjmp si_addr
    si_addr_lsb si_arch si_band si_call_addr si_fd si_int si_lower si_overrun si_pid si_pkey
    si_ptr si_status si_stime si_syscall si_timerid si_uid si_upper si_utime si_value
    sigev_notify_attributes sigev_notify_function sigmask sigsetjmp st_atime st_ctime st_mtime
    stderr stdin stdout strdupa strndupa timeradd timerclear timercmp timerisset timersub
    toascii toascii_l unix va_arg va_copy va_end va_start
"""
# What generated code names without qualifying it.
_TYPES = """
    Complex Computed Device DispatchKey DispatchTable Generator Layout MemoryFormat ResultSpec
    Scalar ScalarType Subscript Tensor TensorBase hipStream_t size_t
"""
_ELEMENT_TYPES = [dtype.element_type for dtype in DTYPES.values()]
_WORDS = frozenset([*(_KEYWORDS + _MACROS + _TYPES).split(), *_ELEMENT_TYPES])
_OPERATORS = frozenset(dir(operator)) | frozenset(dir(int))
_PATTERN = re.compile(
    r"""__ | _[A-Z]                                  # the implementation's own
    | [A-Z][A-Z0-9]*_[A-Z0-9_]*$                     # spelt like a macro
    | _?Py[A-Z_] | cuda[A-Z] | SIG[A-Z] | SYS_ | M_ | NV_ | PRI[a-zX] | SCN[a-z]
    """,
    re.VERBOSE,
)

# The namespaces that generated code opens inside a package's, and those of the runtime.
PACKAGE_NAMESPACES = frozenset(["entry", "functors", "instances", "kernels", "launch", "tables"])
RUNTIME_NAMESPACES = frozenset(
    ["avx2", "avx512", "baseline", "contract", "cuda", "detail", "elementwise", "python"]
)
# A method of one of these names would hide the one that kernels and the runtime rely on.
_TENSOR_MEMBERS = """
    data data_ptr defined device dim dtype element_size has_strides_of impl is_contiguous is_cpu
    is_cuda is_meta is_non_overlapping_and_dense is_quantized is_read_only is_same is_sparse key
    layout memory nbytes numel quantizer size sizes sparse_parts storage_offset stride strides
"""
TENSOR_MEMBERS = frozenset(_TENSOR_MEMBERS.split())


def is_reserved(name: str) -> bool:
    """Python's operator methods, such as `__and__`, mean nothing to a compiler and are kept."""
    if name in _WORDS:
        return True
    return bool(_PATTERN.match(name)) and not (name.startswith("__") and name in _OPERATORS)


@cache
def is_global(name: str) -> bool:
    """Whether the C library, Python or CUDA declares it outside any namespace."""
    listed = Path(__file__).with_name("global_names.txt").read_text(encoding="ascii")
    return name in listed.split() or name.startswith(("_m_", "_mm_"))
