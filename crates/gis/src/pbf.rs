//! The blocks of an OpenStreetMap PBF. Only the fields that streets need are declared, so the rest are skipped unread.

use std::io::{BufRead, Read};

use flate2::read::ZlibDecoder;
use prost::Message;
use prost::bytes::Bytes;

use super::feature::Fault;

/// The format's own limits.
const MAX_HEADER_BYTES: u64 = 64 << 10;
const MAX_BLOCK_BYTES: u64 = 32 << 20;

#[derive(Message)]
struct BlobHeader {
    #[prost(string, tag = "1")]
    kind: String,
    #[prost(int32, tag = "3")]
    size: i32,
}

#[derive(Message)]
struct Blob {
    #[prost(bytes = "bytes", optional, tag = "1")]
    raw: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "3")]
    zlib: Option<Bytes>,
}

#[derive(Message)]
pub(super) struct HeaderBlock {
    #[prost(string, repeated, tag = "4")]
    pub required_features: Vec<String>,
}

#[derive(Message)]
pub(super) struct DataBlock {
    #[prost(message, required, tag = "1")]
    strings: StringTable,
    /// Each is [`Ways`] or [`Nodes`].
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub groups: Vec<Bytes>,
    /// With the next two, in billionths of a degree.
    #[prost(int32, optional, tag = "17", default = "100")]
    granularity: Option<i32>,
    #[prost(int64, tag = "19")]
    lat_offset: i64,
    #[prost(int64, tag = "20")]
    lon_offset: i64,
}

#[derive(Message)]
struct StringTable {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    strings: Vec<Bytes>,
}

#[derive(Message)]
pub(super) struct Ways {
    #[prost(message, repeated, tag = "3")]
    pub ways: Vec<Way>,
}

#[derive(Message)]
pub(super) struct Way {
    #[prost(int64, tag = "1")]
    pub id: i64,
    #[prost(uint32, repeated, tag = "2")]
    keys: Vec<u32>,
    #[prost(uint32, repeated, tag = "3")]
    values: Vec<u32>,
    #[prost(sint64, repeated, tag = "8")]
    node_steps: Vec<i64>,
}

#[derive(Message)]
pub(super) struct Nodes {
    #[prost(message, repeated, tag = "1")]
    plain: Vec<Node>,
    #[prost(message, optional, tag = "2")]
    dense: Option<DenseNodes>,
}

#[derive(Message)]
struct Node {
    #[prost(sint64, tag = "1")]
    id: i64,
    #[prost(sint64, tag = "8")]
    lat: i64,
    #[prost(sint64, tag = "9")]
    lon: i64,
}

#[derive(Message)]
struct DenseNodes {
    #[prost(sint64, repeated, tag = "1")]
    id_steps: Vec<i64>,
    #[prost(sint64, repeated, tag = "8")]
    lat_steps: Vec<i64>,
    #[prost(sint64, repeated, tag = "9")]
    lon_steps: Vec<i64>,
}

pub(super) enum Block {
    Header(HeaderBlock),
    Data(DataBlock),
    /// The format says to skip these.
    Unknown,
}

fn read_exactly(file: &mut impl Read, size: u64, limit: u64) -> Result<Bytes, Fault> {
    if size > limit {
        return Err("this is no OpenStreetMap PBF, or it is damaged: a block is larger than the format allows".into());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if (file.take(size).read_to_end(&mut bytes)? as u64) < size {
        return Err("the file is truncated; copy or download it again".into());
    }
    Ok(bytes.into())
}

fn unpacked(blob: Blob) -> Result<Bytes, Fault> {
    let Some(packed) = blob.zlib else {
        return Ok(blob.raw.ok_or("a block is packed by another method than zlib; write it again with osmium cat")?);
    };
    let mut bytes = Vec::new();
    let unpacked = ZlibDecoder::new(&packed[..]).take(MAX_BLOCK_BYTES + 1).read_to_end(&mut bytes);
    if unpacked.map_err(|cause| format!("a block is damaged ({cause})"))? as u64 > MAX_BLOCK_BYTES {
        return Err("a block unpacks to more than the format allows".into());
    }
    Ok(bytes.into())
}

/// None at the end of the file.
pub(super) fn next_block(file: &mut impl BufRead) -> Result<Option<Block>, Fault> {
    if file.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let header_size = u32::from_be_bytes(read_exactly(file, 4, 4)?[..].try_into()?);
    let header = BlobHeader::decode(read_exactly(file, header_size.into(), MAX_HEADER_BYTES)?)?;
    let blob = Blob::decode(read_exactly(file, header.size as u64, MAX_BLOCK_BYTES)?)?;
    Ok(Some(match &*header.kind {
        "OSMHeader" => Block::Header(HeaderBlock::decode(unpacked(blob)?)?),
        "OSMData" => Block::Data(DataBlock::decode(unpacked(blob)?)?),
        _ => Block::Unknown,
    }))
}

/// The numbers of a list that holds the step from each to the next.
fn summed(steps: &[i64]) -> impl Iterator<Item = i64> {
    steps.iter().scan(0_i64, |sum, &step| {
        *sum = sum.wrapping_add(step);
        Some(*sum)
    })
}

impl Way {
    pub fn nodes(&self) -> Vec<i64> {
        summed(&self.node_steps).collect()
    }
}

impl DataBlock {
    /// Each key with its value.
    pub fn tags<'a>(&'a self, way: &'a Way) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let text = |&index: &u32| self.strings.strings.get(index as usize).map_or(&[][..], |text| text);
        way.keys.iter().map(text).zip(way.values.iter().map(text))
    }

    /// Each node's id, with its longitude and latitude.
    pub fn positions<'a>(&'a self, nodes: &'a Nodes) -> impl Iterator<Item = (i64, [f64; 2])> {
        let plain = nodes.plain.iter().map(|node| (node.id, (node.lon, node.lat)));
        let dense = nodes
            .dense
            .iter()
            .flat_map(|dense| summed(&dense.id_steps).zip(summed(&dense.lon_steps).zip(summed(&dense.lat_steps))));
        let unit = i64::from(self.granularity());
        let degrees = move |units: i64, offset: i64| units.saturating_mul(unit).saturating_add(offset) as f64 / 1e9;
        plain
            .chain(dense)
            .map(move |(id, (lon, lat))| (id, [degrees(lon, self.lon_offset), degrees(lat, self.lat_offset)]))
    }
}
