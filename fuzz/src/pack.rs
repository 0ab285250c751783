//! Makes files of the fuzzer's bytes.
//!
//! A changed byte seldom gets past a container's checksums and lengths. So an input may be a bundle, in which each
//! member follows a line `==> NAME <==`, and the container is then built round the members. Any other input is the
//! container itself.

use std::io::{Cursor, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

const BEFORE_NAME: &[u8] = b"\n==> ";
const AFTER_NAME: &[u8] = b" <==\n";

static SCRATCH: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn split<'b>(bytes: &'b [u8], mark: &[u8]) -> Option<(&'b [u8], &'b [u8])> {
    // A comparison for each window would drown the reader's own, from which the fuzzer learns.
    let at = (0..bytes.len()).find(|&at| bytes[at] == mark[0] && bytes[at..].starts_with(mark))?;
    Some((&bytes[..at], &bytes[at + mark.len()..]))
}

/// Nothing, if the bytes are no bundle.
fn members(bytes: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    let (mut members, mut rest) = (Vec::new(), bytes.strip_prefix(BEFORE_NAME)?);
    while let Some((name, after)) = split(rest, AFTER_NAME) {
        let content;
        (content, rest) = split(after, BEFORE_NAME).unwrap_or((after, &[]));
        members.extend(str::from_utf8(name).map(|name| (name, content)));
    }
    Some(members)
}

/// Removes the files of the last input.
pub fn clear() {
    for path in SCRATCH.path().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path)).unwrap();
    }
}

pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = SCRATCH.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Leaves out the members whose names lead out of the folder, or that no file can have.
pub fn folder(bytes: &[u8]) -> PathBuf {
    for (name, content) in members(bytes).unwrap_or_default() {
        if !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            let path = SCRATCH.path().join(name);
            _ = std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(&path, content));
        }
    }
    SCRATCH.path().into()
}

pub fn archive(bytes: &[u8]) -> Vec<u8> {
    let Some(members) = members(bytes) else { return bytes.into() };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in members {
        if archive.start_file(name, stored).is_ok() {
            archive.write_all(content).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}

/// The container of an `.xls`, with the first member as its workbook.
pub fn compound_file(bytes: &[u8]) -> Vec<u8> {
    let Some(&(_, content)) = members(bytes).unwrap_or_default().first() else { return bytes.into() };
    let mut compound = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    compound.create_stream("Workbook").and_then(|mut stream| stream.write_all(content).and(stream.flush())).unwrap();
    compound.into_inner().into_inner()
}

/// Each member is a blob that is not compressed, and its name is the blob's type.
pub fn pbf(bytes: &[u8]) -> Vec<u8> {
    fn varint(number: usize) -> Vec<u8> {
        if number < 128 { vec![number as u8] } else { [vec![number as u8 | 128], varint(number >> 7)].concat() }
    }
    let first_field = |content: &[u8]| [&[0x0a], &varint(content.len())[..], content].concat();
    let block = |(kind, content): (&str, &[u8])| {
        let blob = first_field(content);
        let header = [first_field(kind.as_bytes()), vec![0x18], varint(blob.len())].concat();
        [(header.len() as u32).to_be_bytes().into(), header, blob].concat()
    };
    members(bytes).map_or(bytes.into(), |members| members.into_iter().flat_map(block).collect())
}

/// A sound database, whose one feature has this geometry.
pub fn geopackage(geometry: &[u8]) -> Vec<u8> {
    let mut database = rusqlite::Connection::open_in_memory().unwrap();
    let tables = "PRAGMA page_size = 512;
        CREATE TABLE gpkg_geometry_columns (table_name, column_name, geometry_type_name);
        INSERT INTO gpkg_geometry_columns VALUES ('layer', 'geom', 'GEOMETRY');
        CREATE TABLE layer (geom, id DEFAULT 'H', type DEFAULT 'hub')";
    database.execute_batch(tables).unwrap();
    database.execute("INSERT INTO layer (geom) VALUES (?)", [geometry]).unwrap();
    database.serialize("main").unwrap().to_vec()
}
