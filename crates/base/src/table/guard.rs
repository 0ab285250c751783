//! The guard on other crates' parsers, some of which panic on a damaged file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the process's panic hook from printing what will become an error. It still sees every other panic.
fn quieten_hook() {
    let (earlier, own_folder) = (panic::take_hook(), Path::new(file!()).ancestors().nth(2));
    panic::set_hook(Box::new(move |panic| {
        if panic.location().zip(own_folder).is_some_and(|(at, own)| Path::new(at.file()).starts_with(own)) {
            IS_GUARDED.set(false);
        }
        if !IS_GUARDED.get() {
            earlier(panic);
        }
    }));
}

/// Makes an error of a panic in another crate. A panic in this one is no fault of the file, and stays a panic.
///
/// A failed allocation or a full stack cannot be caught, so sizes and depths must still be checked first.
pub fn guarded<T, E: From<String>>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    static HOOK: Once = Once::new();
    // The hook cannot be changed during a panic.
    if !std::thread::panicking() {
        HOOK.call_once(quieten_hook);
    }
    let outer = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    match (result, IS_GUARDED.replace(outer)) {
        (Ok(result), _) => result,
        (Err(_), true) => Err(String::from("the file is damaged; save or export it again").into()),
        (Err(panic), false) => {
            IS_GUARDED.set(false);
            panic::resume_unwind(panic)
        }
    }
}
