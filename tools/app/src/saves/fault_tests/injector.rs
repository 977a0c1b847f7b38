//! Makes the file operations of one thread fail on demand.
//!
//! This test binary defines the C library's file functions itself, so the standard library calls
//! these. They see every operation, including any that the code under test gains later.

#![expect(unsafe_code, reason = "it stands in for functions of the C library")]

use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A file operation that is about to be done.
pub(super) struct Operation {
    /// The C function.
    pub(super) name: &'static str,
    /// The file or the folder that it acts on. Of a rename or a link, that is the source.
    pub(super) path: PathBuf,
}

/// Returns the error number that an operation fails with, or `None` to let it be done.
type Hook = Box<dyn FnMut(&Operation) -> Option<c_int>>;

thread_local! {
    static HOOK: Cell<Option<Hook>> = const { Cell::new(None) };
}

/// Runs `work`, and shows `hook` each of its file operations. The hook's own are not shown.
pub(super) fn with_hook(
    hook: impl FnMut(&Operation) -> Option<c_int> + 'static,
    work: impl FnOnce(),
) {
    HOOK.set(Some(Box::new(hook)));
    work();
    HOOK.take();
}

/// Asks the hook, if this thread has one, and sets `errno` if the operation is to fail.
fn fails(name: &'static str, path: impl FnOnce() -> PathBuf) -> bool {
    let Ok(Some(mut hook)) = HOOK.try_with(Cell::take) else { return false };
    let error = hook(&Operation { name, path: path() });
    HOOK.set(Some(hook));
    // SAFETY: The C library gives each thread a valid place for its `errno`.
    error.inspect(|&error| unsafe { *libc::__errno_location() = error }).is_some()
}

fn path_of_fd(fd: c_int) -> PathBuf {
    Path::new("/proc/self/fd").join(fd.to_string()).read_link().unwrap_or_default()
}

/// # Safety
/// `text` is null, or ends with a zero byte.
unsafe fn path_of_text(text: *const c_char) -> PathBuf {
    let bytes = if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() };
    OsStr::from_bytes(bytes).into()
}

macro_rules! stand_in {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $failed:expr, $path:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            static REAL: OnceLock<unsafe extern "C" fn($($type),*) -> $result> = OnceLock::new();
            // SAFETY: The caller keeps the C function's contract, and this has its signature.
            unsafe {
                if fails(stringify!($name), || $path) {
                    return $failed;
                }
                let real = REAL.get_or_init(|| {
                    let name = concat!(stringify!($name), "\0").as_ptr().cast();
                    let address = libc::dlsym(libc::RTLD_NEXT, name);
                    std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) -> $result>(
                        address,
                    )
                });
                real($($argument),*)
            }
        }
    )*};
}

type Text = *const c_char;

stand_in! {
    open64(path: Text, flags: c_int, mode: c_uint) -> c_int = -1, path_of_text(path);
    opendir(path: Text) -> *mut c_void = std::ptr::null_mut(), path_of_text(path);
    statx(at: c_int, path: Text, flags: c_int, mask: c_uint, out: *mut c_void) -> c_int = -1, path_of_text(path);
    readlink(path: Text, out: *mut c_char, size: usize) -> isize = -1, path_of_text(path);
    read(fd: c_int, out: *mut c_void, size: usize) -> isize = -1, path_of_fd(fd);
    write(fd: c_int, bytes: *const c_void, size: usize) -> isize = -1, path_of_fd(fd);
    fsync(fd: c_int) -> c_int = -1, path_of_fd(fd);
    flock(fd: c_int, how: c_int) -> c_int = -1, path_of_fd(fd);
    fchmod(fd: c_int, mode: c_uint) -> c_int = -1, path_of_fd(fd);
    fchown(fd: c_int, user: c_uint, group: c_uint) -> c_int = -1, path_of_fd(fd);
    chmod(path: Text, mode: c_uint) -> c_int = -1, path_of_text(path);
    mkdir(path: Text, mode: c_uint) -> c_int = -1, path_of_text(path);
    linkat(at: c_int, from: Text, to_at: c_int, to: Text, flags: c_int) -> c_int = -1, path_of_text(from);
    rename(from: Text, to: Text) -> c_int = -1, path_of_text(from);
    unlink(path: Text) -> c_int = -1, path_of_text(path);
}
