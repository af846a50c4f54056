//! Knows when including a guarded file again would add nothing. Writing it out all the same, for the preprocessor to
//! drop, doubles the text with each header that includes the ones before it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::scan::{self, Directive};

#[derive(Clone, Copy, PartialEq)]
pub enum Guard<'a> {
    PragmaOnce,
    /// `#ifndef` and `#define` of this name, around the whole file.
    Macro(&'a str),
}

impl<'a> Guard<'a> {
    /// `bare` has no comments.
    pub fn of(bare: &'a str) -> Option<Self> {
        let directives: Vec<_> = scan::directives(bare).collect();
        if directives.iter().any(|directive| (directive.name, directive.rest) == ("pragma", "once")) {
            return Some(Self::PragmaOnce);
        }
        let [test, define, inner @ .., end] = &directives[..] else { return None };
        let mut depth = 0_u32;
        for directive in inner {
            match directive.name {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "else" | "elif" | "endif" if depth == 0 => return None,
                "endif" => depth -= 1,
                _ => {}
            }
        }
        let is_guard = [test.name, define.name, end.name] == ["ifndef", "define", "endif"]
            && macro_name(define) == test.rest
            && [&bare[..test.bytes.start], &bare[end.bytes.end..]].iter().all(|outside| outside.trim().is_empty());
        is_guard.then_some(Self::Macro(test.rest))
    }
}

fn macro_name<'a>(directive: &Directive<'a>) -> &'a str {
    scan::words(directive.rest).next().unwrap_or_default()
}

#[derive(Default)]
pub struct Guards {
    /// Guarded files that have surely been included if the preprocessor gets this far.
    included: Vec<PathBuf>,
    /// How many of those there were at each `#if` that is open.
    branches: Vec<usize>,
    /// Each macro so far, with the file that it guards, if nothing else defines or undefines it.
    owners: HashMap<String, Option<PathBuf>>,
}

impl Guards {
    /// Says whether the file has to be written out.
    pub fn enter(&mut self, file: &Path, guard: Option<Guard<'_>>) -> bool {
        let Some(guard) = guard else { return true };
        let is_repeat = self.holds(file, guard) && self.included.iter().any(|included| included == file);
        self.included.extend((!is_repeat).then(|| file.to_owned()));
        !is_repeat
    }

    /// Takes each directive of the file in turn. `is_last` is for its last one.
    pub fn follow(&mut self, file: &Path, guard: Option<Guard<'_>>, directive: &Directive<'_>, is_last: bool) {
        let branch = self.branches.last().copied().unwrap_or(self.included.len());
        match directive.name {
            "if" | "ifdef" | "ifndef" => self.branches.push(self.included.len()),
            "else" | "elif" => self.included.truncate(branch),
            "endif" => {
                // What a guard skips was included the first time.
                if !guard.is_some_and(|guard| is_last && guard != Guard::PragmaOnce && self.holds(file, guard)) {
                    self.included.truncate(branch);
                }
                self.branches.pop();
            }
            "define" | "undef" => {
                let name = macro_name(directive);
                let owner = (directive.name == "define" && guard == Some(Guard::Macro(name))).then(|| file.to_owned());
                let known = self.owners.entry(name.to_owned()).or_insert_with(|| owner.clone());
                known.take_if(|known| Some(&*known) != owner.as_ref());
            }
            _ => {}
        }
    }

    fn holds(&self, file: &Path, guard: Guard<'_>) -> bool {
        match guard {
            Guard::PragmaOnce => true,
            Guard::Macro(name) => self.owners.get(name).is_some_and(|owner| owner.as_deref() == Some(file)),
        }
    }
}
