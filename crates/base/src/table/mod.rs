//! The one reader of tables, as delimited text or workbooks, and of the numbers and names in it.

mod angle;
mod cell;
mod encoding;
mod guard;
mod header;
#[cfg(feature = "map-formats")]
mod layout;
mod number;
#[cfg(feature = "map-formats")]
mod packed;
mod rows;
mod sheet;
mod text;
#[cfg(feature = "map-formats")]
mod workbook;
mod write;
#[cfg(feature = "map-formats")]
mod xls;
#[cfg(feature = "map-formats")]
mod xlsx;

pub use angle::{Angle, angle, hemisphere, two_angles};
pub use cell::{cell_text, folded, identifier, is_missing, lookalikes, quoted, some_of, words, yes_or_no};
pub use encoding::Encoding;
pub use guard::guarded;
pub use header::{header_above, whole_header};
pub use number::{Decimals, WholeNumbers, decimal, last_mark};
#[cfg(feature = "map-formats")]
pub use packed::open_bounded;
pub use rows::{Row, Sample, Table, column_number, find_column, is_table};
pub use sheet::ensure_calculated;
pub use text::{Decoding, parse_json, read_text};
pub use write::{from_spreadsheet_text, spreadsheet_text, to_csv};
