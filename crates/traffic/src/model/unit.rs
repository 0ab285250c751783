//! The units of capacities and demands.

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unit {
    /// As the input spells it.
    pub name: String,
    /// None for a volume or a rate of packets.
    pub bits_per_second: Option<f64>,
}

impl Unit {
    /// Reads a word such as `Gbps`, `kbit/s`, `MB/s` or SNDlib's `MBITPERSEC`.
    pub fn parse(word: &str) -> Option<Unit> {
        let lower = word.to_ascii_lowercase();
        let power = lower.chars().next().and_then(|prefix| "kmgt".find(prefix)).map_or(0, |place| place + 1);
        let (rest, written) = (&lower[power.min(1)..], &word[power.min(1)..]);
        let bits = match rest {
            // All in capitals, it is still bits.
            _ if ["Bps", "B/s"].contains(&written) => Some(8.0),
            "byte/s" | "bytes/s" | "bytes/sec" | "bytepersec" => Some(8.0),
            "bps" | "b/s" | "bit/s" | "bits/s" | "bit/sec" | "bits/sec" | "bitps" | "bitpersec" => Some(1.0),
            "bit" | "bits" if power > 0 => Some(1.0),
            "b" if power > 0 && written == "b" && word != lower => Some(1.0),
            "b" if power > 0 => None,
            "byte" | "bytes" | "pps" | "packets" => None,
            _ => return None,
        };
        Some(Unit { name: word.into(), bits_per_second: bits.map(|bits| bits * 1e3f64.powi(power as i32)) })
    }

    /// An amount in this unit, in `other`.
    pub fn convert(&self, amount: f64, other: &Unit) -> Result<f64, String> {
        match self.bits_per_second.zip(other.bits_per_second) {
            Some((own, other)) if own < other => Ok(amount / (other / own)),
            Some((own, other)) => Ok(amount * (own / other)),
            None if self.name.eq_ignore_ascii_case(&other.name) => Ok(amount),
            None => Err(format!(
                "this is in {} and the capacities are in {}, which cannot be converted; give both as bits per second, \
                 such as Mbps",
                self.name, other.name
            )),
        }
    }
}
