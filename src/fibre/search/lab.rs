#![allow(missing_docs, static_mut_refs)]
pub static mut K: [f64; 128] = [f64::NAN; 128];
#[inline(always)]
pub fn k(i: usize, d: f64) -> f64 { let v = unsafe { K[i] }; if v.is_nan() { d } else { v } }
pub fn set(s: &str) { unsafe { K = [f64::NAN; 128]; for p in s.split(',').filter(|p| p.contains('=')) { let (a, b) = p.split_once('=').unwrap(); K[a.parse::<usize>().unwrap()] = b.parse().unwrap(); } } }
