//! Launch files: a kernel, its arguments and its NDRange as one document.
