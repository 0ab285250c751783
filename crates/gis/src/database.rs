//! Opens a GeoPackage's database for a limited time, since a view, or pages that point at each other, may never end.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::feature::Fault;

/// Time is counted in ticks, so that it stands still while the process is suspended.
const TICK: Duration = Duration::from_millis(100);
/// Any file gets so many ticks, and one more for each so many bytes. Less would refuse sound files on a busy machine.
const FREE_TICKS: u64 = 50;
const BYTES_A_TICK: u64 = 10_000;

pub(super) fn with_database<T>(path: &Path, read: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T, Fault> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let (handle, allowed) = (database.get_interrupt_handle(), FREE_TICKS + path.metadata()?.len() / BYTES_A_TICK);
    std::thread::scope(|scope| {
        let (reading, ended) = channel::<()>();
        let watch = std::thread::Builder::new().spawn_scoped(scope, move || {
            let ticks = (1..).take_while(|_| ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout));
            // An interrupt ends only the statement that is running, so it is repeated.
            ticks.filter(|&tick| tick > allowed).map(|_| handle.interrupt()).count() > 0
        })?;
        let result = read(&database);
        drop(reading);
        if watch.join().is_ok_and(|is_late| is_late) {
            let seconds = TICK.as_secs_f64() * allowed as f64;
            let cause = format!("reading it takes longer than the limit of {seconds:.0} s for its size");
            return Err(format!("{cause}, so it is damaged or a view has no end; export the layer again").into());
        }
        result
    })
}
