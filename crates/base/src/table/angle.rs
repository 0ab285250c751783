//! Latitudes and longitudes as people write them.

use super::number::decimal;

const DEGREE_MARKS: &[&str] = &["°", "º", "˚", "deg", "d", "*"];
const SECOND_MARKS: &[&str] = &["''", "′′", "’’", "´´", "\"", "″", "”", "“", "sec"];
const MINUTE_MARKS: &[&str] = &["'", "′", "’", "‘", "´", "`", "min", "m"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angle {
    /// Negative to the south and west.
    pub degrees: f64,
    /// 0 for a longitude and 1 for a latitude, if a letter tells.
    pub axis: Option<usize>,
}

/// The axis and sign of a compass point. O is left out: it is east in German and west in French.
pub fn hemisphere(word: &str) -> Option<(usize, f64)> {
    match &*word.to_lowercase() {
        "e" | "east" => Some((0, 1.0)),
        "w" | "west" => Some((0, -1.0)),
        "n" | "north" => Some((1, 1.0)),
        "s" | "south" => Some((1, -1.0)),
        _ => None,
    }
}

/// A plain number, or degrees with minutes and seconds: `45°10'09.5"N`, `N 45 10.158`, `-0:20:14`, `45-10-09N`,
/// `45d10m09s` or `45N1009`.
pub fn angle(cell: &str) -> Option<Angle> {
    // `9 123` is no number of degrees, but it is an easting.
    if let Some(degrees) = decimal(cell) {
        return Some(Angle { degrees, axis: None });
    }
    let text = cell.trim().to_lowercase().replace('\u{2212}', "-");
    let is_letter = |letter: char| letter.is_ascii_alphabetic();
    // After `10m`, an s is the seconds' mark and not the south.
    let text = match text.split_once('m').filter(|(_, rest)| rest.contains(|c: char| c.is_ascii_digit())) {
        Some((start, rest)) if !rest.starts_with("in") => format!("{start}'{}", rest.replacen('s', "\"", 1)),
        _ => text,
    };
    let mut words = text.split(|letter| !is_letter(letter)).filter_map(|word| hemisphere(word).zip(Some(word)));
    let (side, word) = words.next().unzip();
    if words.next().is_some() {
        return None;
    }
    let numbers = match word {
        None => text.clone(),
        Some(word) => {
            let at = word.as_ptr().addr() - text.as_ptr().addr();
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
            match is_digits(before) && after.len() == 4 && is_digits(after) {
                true => format!("{before} {} {}", &after[..2], &after[2..]),
                false => format!("{before} {after}"),
            }
        }
    };
    let numbers = numbers.trim();
    let is_negative = numbers.starts_with('-');
    let size = sexagesimal(numbers.strip_prefix(['-', '+']).unwrap_or(numbers).trim_start())?;
    match side {
        Some((_, sign)) if is_negative && sign > 0.0 => None,
        Some((axis, sign)) => Some(Angle { degrees: sign * size, axis: Some(axis) }),
        None => Some(Angle { degrees: if is_negative { -size } else { size }, axis: None }),
    }
}

/// Up to three numbers, of which only the last may have decimals.
fn sexagesimal(mut rest: &str) -> Option<f64> {
    let (mut degrees, mut next, mut has_decimals) = (0.0, 0, false);
    while !rest.is_empty() {
        let end = rest.find(|letter: char| !letter.is_ascii_digit() && !matches!(letter, '.' | ','));
        let (digits, after) = rest.split_at(end.unwrap_or(rest.len()));
        let number: f64 = digits.replace(',', ".").parse().ok()?;
        let after = after.trim_start();
        let mut marks = [(0, DEGREE_MARKS), (2, SECOND_MARKS), (1, MINUTE_MARKS)].into_iter();
        let marked =
            marks.find_map(|(unit, marks)| marks.iter().find_map(|mark| after.strip_prefix(mark)).zip(Some(unit)));
        let (after, unit) = marked.unwrap_or((after.strip_prefix([':', '-']).unwrap_or(after), next));
        if has_decimals || unit != next || unit > 2 || (unit > 0 && number > 60.0) {
            return None;
        }
        degrees += number / 60f64.powi(unit);
        (rest, next, has_decimals) = (after.trim_start(), unit + 1, number.fract() != 0.0);
    }
    (next > 0 && degrees.is_finite()).then_some(degrees)
}

/// Two angles in one cell, in their order, if there is just one way to part them.
pub fn two_angles(cell: &str) -> Option<[Angle; 2]> {
    /// No pair is longer, and each place in it is tried.
    const LONGEST: usize = 100;
    let cell = Some(cell.trim_matches(['(', ')', '[', ']', ' '])).filter(|cell| cell.len() <= LONGEST)?;
    let partings = |mark: &str| {
        let halves = cell.match_indices(mark).map(|(at, _)| [&cell[..at], &cell[at + mark.len()..]].map(str::trim));
        let pairs = halves.filter_map(|[first, second]| Some([angle(first)?, angle(second)?]));
        let mut pairs: Vec<_> = pairs.filter(|[a, b]| a.axis.is_some() == b.axis.is_some()).collect();
        pairs.dedup();
        pairs
    };
    // `45,5` is one number with a decimal comma, and `45,5 9,25` is two.
    let may_part_at_comma = decimal(cell).is_none() && cell.matches(',').count() % 2 == 1;
    let marks = [";", "/", ", ", ",", " "].into_iter().filter(|&mark| mark != "," || may_part_at_comma);
    let mut pairs = marks.map(partings).find(|pairs| !pairs.is_empty())?;
    // With a letter before each angle, `N 45 10 E 9 30` can only be parted in front of the second.
    if pairs.len() > 1 && pairs[0][0].axis.is_some() {
        let leads = cell.starts_with(char::is_alphabetic);
        return if leads { pairs.pop() } else { pairs.first().copied() };
    }
    (pairs.len() == 1).then(|| pairs[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_are_read_in_every_usual_spelling() {
        // 30 minutes and 36 seconds are 0.51 degrees.
        let south = [
            "45°30'36\"S",
            "45° 30′ 36″ s",
            "45º30’36’’ South",
            "S45°30'36.0''",
            "S 45 30,6",
            "-45:30:36",
            "\u{2212}45 30 36",
            "45-30-36.0S",
            "45d30m36sS",
            "-45d30m36s",
            "45 deg 30' 36\" S",
            "45S3036",
            "45.51°S",
            "45,51 S",
            "-45.51°",
        ];
        for cell in south {
            assert!(angle(cell).is_some_and(|angle| (angle.degrees + 45.51).abs() < 1e-12), "{cell}");
        }
        assert_eq!(angle("-0°30'").unwrap().degrees, -0.5);
        for cell in ["", "N", "45°61'", "45.5°30'", "-45°N", "45°30'O", "45°N 9°E", "45 30 36 1", "30'", "12 m"] {
            assert_eq!(angle(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_pair_is_parted_where_only_one_place_fits() {
        let pairs = ["45.5, -9.25", "(45.5,-9.25)", "45,5; -9,25", "45,5 -9,25", "45°30'N 9°15'W", "N 45 30 W 9 15"];
        for cell in pairs.into_iter().chain(["45 30 N 9 15 W", "45°30' -9°15'", "45.5N/9.25W"]) {
            assert_eq!(two_angles(cell).map(|pair| pair.map(|angle| angle.degrees)), Some([45.5, -9.25]), "{cell}");
        }
        assert_eq!(two_angles("45,5 9,25").map(|pair| pair.map(|angle| angle.degrees)), Some([45.5, 9.25]));
        for cell in ["45,5", "45 30 9 15", "High Street 4"] {
            assert_eq!(two_angles(cell), None, "{cell}");
        }
    }
}
