//! A space, a heuristic and a reference, as TOML.

use std::ops::Range;
use std::time::Duration;

use indexmap::IndexMap;
use ringwright_base::program::{Program, Speaker};
use serde::Deserialize;
use toml::Spanned;

use crate::black_box::{Better, BlackBox, Side};
use crate::error::Error;
use crate::source::Source;
use crate::space::{Field, List, Space};
use crate::table::{parse_json, read_text};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    heuristic: Option<Spanned<String>>,
    reference: Option<Spanned<String>>,
    better: Better,
    gap: Option<Gap>,
    lists: IndexMap<String, Spanned<Entry>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Gap {
    Difference,
    Ratio,
}

/// A list or a field. A list of plain numbers is both.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    length: Option<Spanned<toml::Value>>,
    fields: Option<IndexMap<String, Spanned<Entry>>>,
    whole: Option<Spanned<Vec<f64>>>,
    real: Option<Spanned<Vec<f64>>>,
    sum: Option<Spanned<Vec<f64>>>,
    distinct: Option<bool>,
    sorted: Option<bool>,
}

/// A mistake, with its place in the text.
type Mistake = (Range<usize>, String);

/// A space's file, as it was read. Nothing that it names has been started.
#[non_exhaustive]
pub struct SpaceFile {
    source: Source,
    space: Space,
    better: Better,
    is_ratio: bool,
    /// The heuristic and the reference, where the file names them. They run in its folder.
    programs: [Option<Program>; 2],
}

impl SpaceFile {
    /// Reads TOML, or the same keys as JSON from a file that ends in `.json`.
    ///
    /// # Errors
    /// With the line at fault.
    pub fn read(source: impl Into<Source>) -> Result<SpaceFile, Error> {
        let source = source.into();
        let (mut text, is_json) = (read_text(&source, MAX_BYTES)?, source.ending() == "json");
        if is_json {
            text = parse_json::<toml::Table>(&source, &text)?.to_string();
        }
        let placed = |(span, cause): Mistake| match is_json {
            true => Error::in_file(&source, cause),
            false => {
                Error::at_line(&source, 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count(), cause)
            }
        };
        let file: File =
            toml::from_str(&text).map_err(|error| placed((error.span().unwrap_or(0..0), error.message().into())))?;
        let lists =
            file.lists.iter().map(|(name, entry)| list(name, entry)).collect::<Result<_, _>>().map_err(placed)?;
        let folder = source.on_disk().and_then(|path| path.parent()).filter(|folder| !folder.as_os_str().is_empty());
        let program = |command: Spanned<String>| {
            let mut program: Program = command.get_ref().parse().map_err(|cause| placed((command.span(), cause)))?;
            program.folder = folder.map(Into::into);
            Ok::<_, Error>(program)
        };
        Ok(SpaceFile {
            space: Space::new(lists).map_err(Error::from_file(&source))?,
            better: file.better,
            is_ratio: file.gap == Some(Gap::Ratio),
            programs: [file.heuristic.map(program).transpose()?, file.reference.map(program).transpose()?],
            source,
        })
    }

    /// The problem, with the file's programs started for each of the heuristic and the reference that is not `given`.
    ///
    /// # Errors
    /// If a side is missing, or cannot be started.
    pub fn problem(self, given: [Option<Side>; 2], timeout: Option<Duration>) -> Result<BlackBox, Error> {
        let side = |given: Option<Side>, program: Option<Program>, key: &str| match (given, program) {
            (Some(side), _) => Ok(side),
            (None, Some(mut program)) => {
                program.timeout = timeout.unwrap_or(program.timeout);
                Speaker::start(program).map(Side::speaking).map_err(Error::from_file(&self.source))
            }
            (None, None) => {
                Err(Error::in_file(&self.source, format!("there is no {key}; add {key} = \"COMMAND\" above the lists")))
            }
        };
        let ([heuristic, reference], [first, second]) = (given, self.programs);
        let (heuristic, reference) = (side(heuristic, first, "heuristic")?, side(reference, second, "reference")?);
        let name = self.source.name().file_stem().unwrap_or_default().to_string_lossy();
        let mut problem = BlackBox::new(&name, self.space, heuristic, reference, self.better);
        problem.is_ratio = self.is_ratio;
        Ok(problem)
    }
}

fn list(name: &str, spanned: &Spanned<Entry>) -> Result<List, Mistake> {
    let (entry, mistake) = (spanned.get_ref(), |span, cause: &str| (span, format!("list {name}: {cause}")));
    let given =
        entry.length.as_ref().ok_or_else(|| mistake(spanned.span(), "it needs a length, such as 8 or [1, 8]"))?;
    let value = given.get_ref().clone();
    let length = value.clone().try_into::<usize>().map(|count| vec![count; 2]).or_else(|_| value.try_into());
    let length = length.ok().and_then(|ends| ends.try_into().ok()).unwrap_or([0; 2]);
    List::validate_length(length).map_err(|cause| mistake(given.span(), &cause))?;
    let mut fields = Vec::new();
    for (own_name, own) in entry.fields.iter().flatten() {
        let read = match own.get_ref().length.is_some() || own.get_ref().fields.is_some() {
            true => Err((own.span(), "a field has no length and no fields".into())),
            false => field(own_name, own, length),
        };
        fields.push(read.map_err(|(span, cause)| mistake(span, &format!("field {own_name}: {cause}")))?);
    }
    let has_own_limits = [&entry.whole, &entry.real, &entry.sum].iter().any(|key| key.is_some());
    if fields.is_empty() {
        fields.push(field("", spanned, length).map_err(|(span, cause)| mistake(span, &cause))?);
    } else if has_own_limits || entry.distinct.or(entry.sorted).is_some() {
        return Err(mistake(spanned.span(), "it has fields, so the ranges and limits belong to those"));
    } else if fields.iter().filter(|field| field.is_sorted).count() > 1 {
        return Err(mistake(spanned.span(), "only one field can be sorted"));
    }
    Ok(List::new(name, length[0], length[1], fields))
}

fn field(name: &str, spanned: &Spanned<Entry>, length: [usize; 2]) -> Result<Field, Mistake> {
    let entry = spanned.get_ref();
    let ((Some(range), None) | (None, Some(range))) = (&entry.whole, &entry.real) else {
        return Err((spanned.span(), "it needs either whole = [least, most] or real = [least, most]".into()));
    };
    let ends = |ends: &Spanned<Vec<f64>>| {
        <[f64; 2]>::try_from(&ends.get_ref()[..])
            .map_err(|_| (ends.span(), String::from("write two numbers, [least, most]")))
    };
    let [least, most] = ends(range)?;
    let mut field = Field::real(name, least, most);
    field.is_whole = entry.whole.is_some();
    (field.is_distinct, field.is_sorted) = (entry.distinct == Some(true), entry.sorted == Some(true));
    field.validate(length).map_err(|cause| (range.span(), cause))?;
    if let Some(sum) = &entry.sum {
        field.sum = Some(ends(sum)?);
        field.validate(length).map_err(|cause| (sum.span(), cause))?;
    }
    Ok(field)
}
