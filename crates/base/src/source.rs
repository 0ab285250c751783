//! Where an input comes from.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Seek};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An input: a path, or bytes in memory. It dereferences to the path by which messages name it.
///
/// Make one of a path with `into`, or of data with [`Source::bytes`].
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    path: PathBuf,
    memory: Option<Arc<Memory>>,
}

#[derive(PartialEq, Eq)]
struct Memory {
    file_name: PathBuf,
    bytes: Arc<[u8]>,
}

/// An open [`Source`].
pub trait Stream: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Stream for T {}

impl Source {
    /// Bytes that are read as a file of this name would be, such as `streets.geojson`. Messages call that `` `streets` ``.
    pub fn bytes(file_name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Source {
        let file_name = file_name.into();
        let path = format!("`{}`", file_name.file_stem().unwrap_or_default().display()).into();
        Source { path, memory: Some(Arc::new(Memory { file_name, bytes: bytes.into().into() })) }
    }

    /// Its path, unless it is in memory.
    pub fn on_disk(&self) -> Option<&Path> {
        self.memory.is_none().then_some(&self.path)
    }

    /// Its bytes, if it is in memory.
    pub fn in_memory(&self) -> Option<&[u8]> {
        self.memory.as_ref().map(|memory| &*memory.bytes)
    }

    /// Its path, or the name that its bytes were given.
    pub fn name(&self) -> &Path {
        self.memory.as_ref().map_or(&self.path, |memory| &memory.file_name)
    }

    /// What follows the last dot of its name, in lower case.
    pub fn ending(&self) -> String {
        self.name().extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Its length in bytes. A pipe and a folder have none.
    pub fn size(&self) -> Option<u64> {
        match self.in_memory() {
            Some(bytes) => Some(bytes.len() as u64),
            None => self.path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
        }
    }

    #[doc(hidden)]
    pub fn open(&self) -> io::Result<Box<dyn Stream>> {
        Ok(match &self.memory {
            Some(memory) => Box::new(Cursor::new(memory.bytes.clone())),
            None => Box::new(BufReader::new(File::open(&self.path)?)),
        })
    }
}

impl Deref for Source {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Source {
        Source { path, memory: None }
    }
}

impl From<String> for Source {
    fn from(path: String) -> Source {
        PathBuf::from(path).into()
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Source {
    fn from(path: &P) -> Source {
        path.as_ref().to_path_buf().into()
    }
}

impl From<&Source> for Source {
    fn from(source: &Source) -> Source {
        source.clone()
    }
}
