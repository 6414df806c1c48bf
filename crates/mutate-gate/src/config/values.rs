//! The values of `mutate.toml` that check themselves. An error reads "problem. Fix."

use std::str::FromStr;
use std::time::Duration;

use mutate_core::OPERATORS;
use serde::Deserialize;

/// A percentage.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Threshold(pub f64);

impl Default for Threshold {
    fn default() -> Self {
        Self(90.0)
    }
}

impl TryFrom<f64> for Threshold {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if value > 0.0 && value < 1.0 {
            let meant = (value * 10_000.0).round() / 100.0;
            Err(format!(
                "the threshold is a percentage, so {value} would pass nearly any change. Write {meant} for {meant}%."
            ))
        } else if (0.0..=100.0).contains(&value) {
            Ok(Self(value))
        } else {
            Err(format!("the threshold {value} is no percentage. Give a number from 0 to 100."))
        }
    }
}

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim_end_matches('%').parse::<f64>().ok();
        number.ok_or("give a number from 0 to 100")?.try_into()
    }
}

/// The operator families that are switched on.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<OperatorName>")]
pub(crate) struct Operators(Vec<OperatorName>);

/// The set of every built-in family, and of whatever families adapters bring.
const DEFAULT_SET: &str = "default";

impl Operators {
    pub(crate) fn has(&self, family: &str) -> bool {
        self.0.iter().any(|name| name.0 == family || name.0 == DEFAULT_SET)
    }
}

impl Default for Operators {
    fn default() -> Self {
        Self(vec![OperatorName(DEFAULT_SET.to_owned())])
    }
}

impl TryFrom<Vec<OperatorName>> for Operators {
    type Error = &'static str;

    fn try_from(names: Vec<OperatorName>) -> Result<Self, Self::Error> {
        if names.is_empty() {
            return Err("with no operators nothing is checked. Name some, or remove the key.");
        }
        Ok(Self(names))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct OperatorName(String);

impl TryFrom<String> for OperatorName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if name == DEFAULT_SET || OPERATORS.contains(&name.as_str()) {
            return Ok(Self(name));
        }
        let families = OPERATORS.join("`, `");
        Err(format!("unknown operator `{name}`, expected one of `{DEFAULT_SET}`, `{families}`"))
    }
}

/// A program and its arguments.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Argv(pub(crate) Vec<String>);

impl TryFrom<Vec<String>> for Argv {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        if words.first().is_none_or(String::is_empty) {
            return Err("this command is empty. List the program, then its arguments.");
        }
        Ok(Self(words))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Time(pub(crate) Duration);

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let time = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
        time.filter(|time| !time.is_zero()).map(Self).ok_or_else(|| {
            format!("{value} is no length of time. Write one with its unit, such as \"30s\".")
        })
    }
}

/// In bytes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Size(pub(crate) u64);

impl TryFrom<toml::Value> for Size {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let with_unit = value.as_str().filter(|text| text.ends_with(char::is_alphabetic));
        let size = with_unit.and_then(|text| text.parse::<bytesize::ByteSize>().ok());
        size.filter(|size| size.0 > 0).map(|size| Self(size.0)).ok_or_else(|| {
            format!("{value} is no size. Write one with its unit, such as \"2GiB\".")
        })
    }
}
