//! The names of numbers that tune code, in any language. No test of behaviour can tell such a
//! number from the next.

use crate::among;

const TUNING: &str =
    "timeout interval delay backoff ttl batch chunk buffer buf pool capacity keepalive";
const LIMITS: &str = "max limit default initial";
/// A limit on one of these protects the machine. One on anything else may be a rule of the business.
const RESOURCES: &str =
    "bytes bytesize depth threads workers connections retries cache memory stack";

pub fn is_tuning_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |list| name.split(|it: char| !it.is_alphabetic()).any(|word| among(word, list));
    has(TUNING) || has(LIMITS) && has(RESOURCES)
}
