// `errno.h`, with Linux's numbers and texts.

int errno = 0;

@for N,V = EPERM,1 | ENOENT,2 | EINTR,4 | EIO,5 | EBADF,9 | EAGAIN,11 | ENOMEM,12 | EACCES,13 | EEXIST,17 | EINVAL,22
  | EMFILE,24 | ENOSPC,28 | EDOM,33 | ERANGE,34 | ENAMETOOLONG,36
#define $N $V

char *strerror(int number) {
  switch (number) {
    case 0: return (char *)"Success";
    case EPERM: return (char *)"Operation not permitted";
    case ENOENT: return (char *)"No such file or directory";
    case EINTR: return (char *)"Interrupted system call";
    case EIO: return (char *)"Input/output error";
    case EBADF: return (char *)"Bad file descriptor";
    case EAGAIN: return (char *)"Resource temporarily unavailable";
    case ENOMEM: return (char *)"Cannot allocate memory";
    case EACCES: return (char *)"Permission denied";
    case EEXIST: return (char *)"File exists";
    case EINVAL: return (char *)"Invalid argument";
    case EMFILE: return (char *)"Too many open files";
    case ENOSPC: return (char *)"No space left on device";
    case EDOM: return (char *)"Numerical argument out of domain";
    case ERANGE: return (char *)"Numerical result out of range";
    case ENAMETOOLONG: return (char *)"File name too long";
    default: return (char *)"Unknown error";
  }
}

// Turns a primitive's result into C's.
long __set_errno_from(long result) { return result < 0 ? (errno = -result, -1) : result; }
