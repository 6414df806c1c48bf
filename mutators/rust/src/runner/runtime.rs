//! The crate `__mutate`, which woven code calls. It is embedded as text, and compiled by the
//! project's own compiler, so it keeps to old Rust.
//!
//! It talks to `mutate` through a shared mapping of one file, which outlasts a crash. It never
//! allocates or locks: a switch may sit in an allocator or a signal handler.
#![no_std]
#![cfg_attr(in_const_fn, feature(const_eval_select, core_intrinsics))]

use core::cmp::Ordering;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32};

const SWITCHES: usize = 1 << 20;

/// The layout of the file. `worker_dirs.rs` holds the other end.
#[repr(C)]
struct Channel {
    /// The number that is on, plus one.
    mutant: AtomicU32,
    agreed: AtomicU8,
    differed: AtomicU8,
    incomparable: AtomicU8,
    /// Comparisons are to be watched.
    probing: AtomicU8,
    /// For each switch, 0 or one of the marks below, and perhaps `ALSO_ON`.
    reached: [AtomicU8; SWITCHES],
}

const REACHED: u8 = 1;
const REACHED_AT_START: u8 = 2;
/// The switch is on beside `mutant`.
const ALSO_ON: u8 = 4;

static CHANNEL: AtomicPtr<Channel> = AtomicPtr::new(null_mut());

#[allow(clippy::declare_interior_mutable_const)]
const UNKNOWN: AtomicU8 = AtomicU8::new(0);
const OFF: u8 = 1;
const ON: u8 = 2;

/// How each switch stands once it is recorded, and 0 until then.
static KNOWN: [AtomicU8; SWITCHES] = [UNKNOWN; SWITCHES];

/// As in the channel, from the first switch that is reached.
static PROBING: AtomicU8 = AtomicU8::new(0);

extern "C" {
    fn open(path: *const u8, flags: i32, ...) -> i32;
    fn close(file: i32) -> i32;
    fn mmap(at: *mut u8, size: usize, access: i32, flags: i32, file: i32, from: isize) -> *mut u8;
    fn getenv(name: *const u8) -> *const u8;
    fn getsid(process: i32) -> i32;
    fn getppid() -> i32;
}

#[cfg(in_const_fn)]
pub use self::constant::{compared, on};
#[cfg(not(in_const_fn))]
pub use self::{is_on as on, watch as compared};

/// The same for a `const fn`. Should the compiler reach a switch, the build fails: the mutant
/// belongs in the constant too, and only an edit puts it there.
#[cfg(in_const_fn)]
mod constant {
    use core::intrinsics::const_eval_select;

    #[inline(always)]
    pub const fn on(number: u32) -> bool {
        const fn refuse(_: u32) -> bool {
            panic!("a switch is evaluated")
        }
        // SAFETY: no program holds a value that came from `refuse`.
        unsafe { const_eval_select((number,), refuse, super::is_on) }
    }

    #[inline(always)]
    pub const fn compared<A: ?Sized, B: ?Sized>(left: &A, right: &B, mask: u8) {
        const fn pass<A: ?Sized, B: ?Sized>(_: &A, _: &B, _: u8) {}
        // SAFETY: neither gives a value.
        unsafe { const_eval_select((left, right, mask), pass::<A, B>, super::watch::<A, B>) }
    }
}

/// Whether the mutant with this number is the one being tried. It costs the same on as off.
#[inline(always)]
pub fn is_on(number: u32) -> bool {
    match KNOWN[number as usize & (SWITCHES - 1)].load(Relaxed) {
        OFF => false,
        ON => true,
        _ => reach(number),
    }
}

/// As [`is_on`], before `main`. Any test of the process may depend on the answer.
pub fn at_start(number: u32) -> bool {
    mark(number, REACHED_AT_START)
}

/// Records that a switch was reached, and says whether it is on.
fn mark(number: u32, mark: u8) -> bool {
    channel().map_or(false, |channel| {
        let flag = &channel.reached[number as usize & (SWITCHES - 1)];
        let also_on = flag.load(Relaxed) & ALSO_ON;
        set(flag, mark | also_on);
        set(&PROBING, channel.probing.load(Relaxed));
        also_on != 0 || channel.mutant.load(Relaxed) == number.wrapping_add(1)
    })
}

/// It cannot unwind, so a switch adds no clean-up path to its function.
#[inline(never)]
extern "C" fn reach(number: u32) -> bool {
    let on = mark(number, REACHED);
    KNOWN[number as usize & (SWITCHES - 1)].store(if on { ON } else { OFF }, Relaxed);
    on
}

/// It reads first, so that threads in a hot loop do not fight over the cache line.
fn set(flag: &AtomicU8, value: u8) {
    if flag.load(Relaxed) != value {
        flag.store(value, Relaxed);
    }
}

#[inline]
fn channel() -> Option<&'static Channel> {
    // SAFETY: the pointer is null, or a mapping of a whole `Channel` that is never unmapped.
    unsafe { CHANNEL.load(Acquire).as_ref() }.or_else(attach)
}

/// A process may have lost its environment or left its session. Its parent's session is the last
/// resort, for one that has done both.
#[cold]
fn attach() -> Option<&'static Channel> {
    // SAFETY: plain system calls, on strings that end in a zero.
    unsafe {
        let channel = map(getenv(b"MUTATE_CHANNEL\0".as_ptr()))
            .or_else(|| map_session(getsid(0)))
            .or_else(|| map_session(getsid(getppid())))?;
        CHANNEL.store(channel, Release);
        channel.as_ref()
    }
}

unsafe fn map_session(mut session: i32) -> Option<*mut Channel> {
    const PATTERN: &str = concat!(env!("MUTATE_CHANNELS"), "/0000000000\0");
    let mut path = [0; PATTERN.len()];
    path.copy_from_slice(PATTERN.as_bytes());
    for digit in path.iter_mut().rev().skip(1).take(10) {
        *digit = b'0'.wrapping_add((session % 10) as u8);
        session /= 10;
    }
    map(path.as_ptr())
}

unsafe fn map(path: *const u8) -> Option<*mut Channel> {
    const O_RDWR: i32 = 2;
    const PROT_READ_WRITE: i32 = 3;
    const MAP_SHARED: i32 = 1;
    let file = if path.is_null() { -1 } else { open(path, O_RDWR) };
    if file < 0 {
        return None;
    }
    let size = core::mem::size_of::<Channel>();
    let address = mmap(null_mut(), size, PROT_READ_WRITE, MAP_SHARED, file, 0);
    close(file);
    Some(address.cast()).filter(|_| address as isize != -1)
}

/// In a probe, records whether a mutated comparison gave another answer than the original. `mask` holds the
/// orderings on which they differ: 1 for less, 2 for equal, 4 for greater. Only primitive values
/// are looked at, so none of the project's code runs.
#[inline(always)]
pub fn watch<A: ?Sized, B: ?Sized>(left: &A, right: &B, mask: u8) {
    use core::any::type_name;
    let (left, right) = (left as *const A as *const u8, right as *const B as *const u8);
    if PROBING.load(Relaxed) != 0 {
        // SAFETY: each pointer is to a live value of the type named.
        unsafe { record(type_name::<A>(), left, type_name::<B>(), right, mask) }
    }
}

#[inline(never)]
unsafe fn record(name: &str, left: *const u8, other: &str, right: *const u8, mask: u8) {
    let channel = match channel() {
        Some(channel) if channel.differed.load(Relaxed) == 0 => channel,
        _ => return,
    };
    let flag = match if name == other { order(name, left, right) } else { None } {
        Some(ordering) if mask & 1 << (ordering as i8 + 1) != 0 => &channel.differed,
        Some(_) => &channel.agreed,
        None => &channel.incomparable,
    };
    set(flag, 1);
}

unsafe fn order(name: &str, left: *const u8, right: *const u8) -> Option<Ordering> {
    macro_rules! among {
        ($($primitive:ty),*) => {$(
            if name == stringify!($primitive) {
                return (*left.cast::<$primitive>()).partial_cmp(&*right.cast());
            }
            if name.strip_prefix('&') == Some(stringify!($primitive)) {
                return (**left.cast::<&$primitive>()).partial_cmp(*right.cast::<&$primitive>());
            }
        )*};
    }
    among!(usize, u8, u16, u32, u64, u128, isize, i8, i16, i32, i64, i128, f32, f64, char, bool);
    None
}
