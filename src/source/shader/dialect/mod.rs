//! Which site a shader was written for. Each file beside this one is one site's table of [`Facts`].

mod bonzomatic;
mod book;
mod course;
mod desktop;
mod facts;
mod foreign;
mod ghostty;
mod isf;
mod sandbox;
mod shadertoy;
mod three;
mod transition;
mod twigl;
mod vscode;

use std::fmt;
use std::str::FromStr;

pub(super) use facts::{Facts, Transparency, Wrapped, Wrapping, needed_helpers};
pub(super) use foreign::name_if_foreign;
pub(super) use shadertoy::CUBE_RAY;

use super::request::Request;
use crate::glsl::Code;
use crate::{Error, Result};

/// Where the evidence is equal, the earlier is taken.
const ALL: &[&Facts] = &[
    &isf::FACTS,
    &vscode::FACTS,
    &ghostty::FACTS,
    &bonzomatic::FACTS,
    &shadertoy::FACTS,
    &transition::FACTS,
    &desktop::FACTS,
    &twigl::FACTS,
    &course::FACTS,
    &book::FACTS,
    &sandbox::FACTS,
    &three::FACTS,
];

/// The site whose conventions a shader follows. It is parsed from its name: `"shadertoy".parse()`.
#[derive(Clone, Copy)]
pub struct Dialect(&'static Facts);

impl Dialect {
    pub(super) const SHADERTOY: Self = Self(&shadertoy::FACTS);
    pub(crate) const NAMES: [&str; ALL.len()] = {
        let (mut names, mut index) = ([""; ALL.len()], 0);
        while index < ALL.len() {
            names[index] = ALL[index].name;
            index += 1;
        }
        names
    };

    pub(super) fn recognize(code: &Code, request: Request<'_>) -> Self {
        let signs = ALL.iter().filter_map(|facts| Some(((facts.recognize)(code, request)?, *facts)));
        Self(signs.min_by_key(|(evidence, _)| *evidence).map_or(&book::FACTS, |(_, facts)| facts))
    }

    /// The text of an `#include <name>` that some site has built in.
    pub(super) fn chunk(name: &str) -> Option<String> {
        ALL.iter().find_map(|facts| (facts.chunk)(name))
    }

    pub(super) fn facts(self) -> &'static Facts {
        self.0
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}

impl Eq for Dialect {}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = ALL.iter().find(|facts| text.eq_ignore_ascii_case(facts.name));
        let unknown = || Error::usage(format!("`{text}` is not a dialect: choose from {}", Self::NAMES.join(", ")));
        known.map(|facts| Self(facts)).ok_or_else(unknown)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.name)
    }
}

impl fmt::Debug for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
