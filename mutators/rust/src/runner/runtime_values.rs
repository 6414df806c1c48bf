// The part of the crate `__mutate` that prints values for `mutate explain`. Each is one line of a
// file that `mutate` makes for the run: its label, a tab, and its text if it has one.

/// Prints what a reference points to, and gives the reference back. The number is the probe's.
#[macro_export]
macro_rules! show {
    ($number:expr, $label:expr, $value:expr) => {
        match $value {
            value => {
                use $crate::values::{ByDebug as _, ByNothing as _};
                (&$crate::values::Shown(value)).__show($label)
            }
        }
    };
}

/// Runs a function's body, so that any `return` in it comes back here.
#[inline(always)]
pub fn once<R>(body: impl FnOnce() -> R) -> R {
    body()
}

pub mod values {
    use core::fmt::{self, Debug, Write};
    use core::sync::atomic::Ordering::Relaxed;
    use core::sync::atomic::{AtomicBool, AtomicU32};

    const MOST_BYTES: usize = 2000;
    const MOST_VALUES: u32 = 3000;

    static COUNT: AtomicU32 = AtomicU32::new(0);
    /// A `Debug` may call the very function that is watched.
    static IS_PRINTING: AtomicBool = AtomicBool::new(false);

    extern "C" {
        fn write(file: i32, bytes: *const u8, count: usize) -> isize;
    }

    pub struct Shown<'a, T: ?Sized>(pub &'a T);

    /// A method call prefers this trait, and takes the other only where the type has no `Debug`.
    pub trait ByDebug<'a, T: ?Sized> {
        fn __show(&self, label: &str) -> &'a T;
    }

    pub trait ByNothing<'a, T: ?Sized> {
        fn __show(&self, label: &str) -> &'a T;
    }

    impl<'a, T: Debug + ?Sized> ByDebug<'a, T> for Shown<'a, T> {
        fn __show(&self, label: &str) -> &'a T {
            print(format_args!("{}\t{:?}", label, self.0));
            self.0
        }
    }

    impl<'a, T: ?Sized> ByNothing<'a, T> for &Shown<'a, T> {
        fn __show(&self, label: &str) -> &'a T {
            print(format_args!("{}", label));
            self.0
        }
    }

    struct Line([u8; MOST_BYTES + 1], usize);

    impl Write for Line {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                *self.0[..MOST_BYTES].get_mut(self.1).ok_or(fmt::Error)? =
                    if byte == b'\n' { b' ' } else { byte };
                self.1 += 1;
            }
            Ok(())
        }
    }

    fn print(value: fmt::Arguments<'_>) {
        const PATH: &str = concat!(env!("MUTATE_CHANNELS"), "/values\0");
        const APPEND: i32 = 1 | if cfg!(target_os = "linux") { 0o2000 } else { 8 };
        if COUNT.load(Relaxed) > MOST_VALUES || IS_PRINTING.swap(true, Relaxed) {
            return;
        }
        let mut line = Line([b'\n'; MOST_BYTES + 1], 0);
        let is_last = COUNT.fetch_add(1, Relaxed) == MOST_VALUES;
        let _ = if is_last { line.write_str("more\t") } else { line.write_fmt(value) };
        // SAFETY: plain system calls, on a path that ends in a zero and on bytes of the line.
        unsafe {
            let file = super::open(PATH.as_ptr(), APPEND);
            write(file, line.0.as_ptr(), line.1 + 1);
            super::close(file);
        }
        IS_PRINTING.store(false, Relaxed);
    }
}
