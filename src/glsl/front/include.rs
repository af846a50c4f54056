//! `#include`, expanded before glslang sees the text, so that glslang never opens a file.
//!
//! What cannot be included becomes an `#error`, which counts only if the preprocessor reaches it: a missing file in
//! a branch that is not taken is harmless, and so is a cycle through include guards.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::MAX_SOURCE_BYTES;
use super::code::{Code, File};
use super::glslify::{Pragma, Scope};
use super::guards::{Guard, Guards};
use super::scan;
use crate::host::paths::{identity, located};
use crate::host::{Files, Shown, kinds};
use crate::{Error, Result};

/// Libraries nest about ten deep.
const MAX_DEPTH: usize = 64;
/// Counting each time that a file is written out: without guards, a few files can multiply one another.
const MAX_INCLUDES: usize = 20_000;

/// Where the things that a shader includes are found.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    pub files: &'a Files,
    /// Tried after the folder of the file that includes, and before each `node_modules`.
    pub folders: &'a [PathBuf],
    /// The text of a name that is built in.
    pub chunk: fn(&str) -> Option<String>,
}

impl Library<'_> {
    /// The file at `path`, with the files that it includes.
    pub fn read(self, path: &Path) -> Result<Code> {
        let (code, settled, guards, modules, scopes, included) = Default::default();
        let mut expansion =
            Expansion { library: self, code, open: vec![identity(path)], settled, guards, modules, scopes, included };
        expansion.expand(path, &File::new(path.shown(), &self.files.read_text(path)?), false, &Scope::default());
        Ok(expansion.code)
    }

    /// The first place that has one of the `spellings` of `name`, or else the place beside `includer`.
    fn find(self, includer: &Path, name: &str, spellings: impl Fn(PathBuf) -> Vec<PathBuf>) -> PathBuf {
        let own = includer.with_file_name("");
        let near = || [&own].into_iter().chain(self.folders);
        let packages = near().flat_map(|folder| {
            let folder = identity(&folder.join("."));
            Vec::from_iter(folder.ancestors().map(|above| above.join("node_modules")))
        });
        let mut places = near().cloned().chain(packages).flat_map(|folder| spellings(folder.join(name)));
        // A place that is out of reach is passed over, but named if nothing is found.
        located(&places.find(|place| self.files.exists(place)).unwrap_or_else(|| spellings(own.join(name)).remove(0)))
    }

    /// As Node resolves a module, with `.glsl` for `.js`.
    fn module_spellings(self, path: PathBuf) -> Vec<PathBuf> {
        if kinds::SHADER.holds(&path) {
            return vec![path];
        }
        let manifest = path.join("package.json");
        let text = self.files.exists(&manifest).then(|| self.files.read_text(&manifest).ok()).flatten();
        let json: serde_json::Value = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let entries = ["glslify", "main"].into_iter().filter_map(|key| Some(path.join(json[key].as_str()?)));
        let entries = entries.filter(|entry| kinds::SHADER.holds(entry));
        [path.with_added_extension("glsl")].into_iter().chain(entries).chain([path.join("index.glsl")]).collect()
    }
}

/// A glslify module's file, with the names that it was given for its own.
type Instance = (PathBuf, Vec<(String, String)>);

struct Expansion<'a> {
    library: Library<'a>,
    code: Code,
    /// The chain of files that led here.
    open: Vec<PathBuf>,
    /// Files that have been included outside any `#if`. As in glslViewer, they are not included again.
    settled: HashSet<PathBuf>,
    guards: Guards,
    /// The name of what each module exports, for those that were required outside any `#if`.
    modules: HashMap<Instance, String>,
    scopes: usize,
    included: usize,
}

impl Expansion<'_> {
    fn expand(&mut self, path: &Path, file: &Arc<File>, is_conditional: bool, scope: &Scope) {
        let (real, guard) = (identity(path), Guard::of(&file.bare));
        if !self.guards.enter(&real, guard) {
            return;
        }
        let needs_guard = guard == Some(Guard::PragmaOnce) && self.open.len() > 1;
        if needs_guard {
            let name = &blake3::hash(real.as_os_str().as_encoded_bytes()).to_hex()[..16];
            self.add_own(&format!("#ifndef fragreel_once_{name}\n#define fragreel_once_{name}\n"));
        }
        let (mut from, mut line, mut conditions) = (0, 1, 0_u32);
        let mut directives = scan::directives(&file.bare).peekable();
        while let Some(directive) = directives.next() {
            self.guards.follow(&real, guard, &directive, directives.peek().is_none());
            let is_conditional = is_conditional || conditions > 0;
            let pragma = match (directive.name, directive.rest.strip_prefix("include")) {
                ("if" | "ifdef" | "ifndef", _) => {
                    conditions += 1;
                    continue;
                }
                ("endif", _) => {
                    conditions = conditions.saturating_sub(1);
                    continue;
                }
                ("include", _) => Pragma::Include(directive.rest),
                ("pragma", Some(operand)) => Pragma::Include(operand.trim_start()),
                ("pragma", None) => match Pragma::parse(directive.rest) {
                    Some(pragma) => pragma,
                    None => continue,
                },
                _ => continue,
            };
            // Comments may open or close on this line, so only the directive itself is cut out.
            self.code.push_part(file, from..directive.bytes.start, line);
            let origin = Some((file.clone(), directive.line));
            self.code.push("\n", "\n", origin.clone());
            let outcome = match pragma {
                Pragma::Include(operand) => self.include(path, operand, is_conditional),
                Pragma::Require { alias, module, mapping } => {
                    let mapping = mapping.iter().map(|(name, value)| ((*name).to_owned(), scope.rename(value)));
                    self.require(path, &scope.rename(alias), module, mapping.collect(), is_conditional)
                }
                Pragma::Export(_) => Ok(()),
                Pragma::Malformed => Err(Error::failed("write this as `#pragma glslify: name = require(./file.glsl)`")),
            };
            if let Err(error) = outcome {
                let why = [error.message()].into_iter().chain(error.hints()).collect::<Vec<_>>().join("; ");
                let error = format!("#error \"{}\"\n", why.replace(['"', '\n'], "'").replace('\\', "/"));
                self.code.push(&error, &scan::without_comments(&error), origin);
            }
            (from, line) = (directive.bytes.end, directive.line);
        }
        self.code.push_part(file, from..file.text.len(), line);
        if needs_guard {
            self.add_own("#endif\n");
        }
    }

    fn add_own(&mut self, lines: &str) {
        self.code.push(lines, lines, None);
    }

    fn include(&mut self, includer: &Path, operand: &str, is_conditional: bool) -> Result<()> {
        let name = operand.trim_end_matches(';').trim_matches(['"', '\'', '<', '>']).replace('\\', "/");
        if operand.starts_with('<') && !name.contains(['.', '/']) {
            let unknown = || Error::failed(format!("fragreel lacks three.js's chunk <{name}>")).hint("render the page");
            self.add_own(&((self.library.chunk)(&name).ok_or_else(unknown)? + "\n"));
            return Ok(());
        }
        let path = self.library.find(includer, &name, |path| vec![path]);
        let real = identity(&path);
        // A file is expanded a second time within itself, so that a guard can end the cycle before the error.
        match self.open.iter().filter(|open| **open == real).count() {
            0 if self.settled.contains(&real) => return Ok(()),
            0 | 1 => {}
            _ => return Err(Error::failed(format!("`{name}` includes itself: the includes form a cycle"))),
        }
        let Some(text) = self.text(&path, &name)? else { return Ok(()) };
        if !is_conditional {
            self.settled.insert(real);
        }
        self.descend(&path, &text, is_conditional, &Scope::default());
        Ok(())
    }

    /// Writes out a module with its own names made unique, and what it exports called `alias`.
    fn require(
        &mut self,
        includer: &Path,
        alias: &str,
        name: &str,
        mapping: Vec<(String, String)>,
        is_conditional: bool,
    ) -> Result<()> {
        let library = self.library;
        let path = library.find(includer, name, |path| library.module_spellings(path));
        let instance = (identity(&path), mapping);
        if let Some(first) = self.modules.get(&instance) {
            self.add_own(&format!("#define {alias} {first}\n"));
            return Ok(());
        }
        if self.open.contains(&instance.0) {
            return Err(Error::failed(format!("`{name}` requires itself: the modules form a cycle")));
        }
        let Some(text) = self.text(&path, name)? else { return Ok(()) };
        self.scopes += 1;
        let module = File::new(path.shown(), &text);
        let scope = Scope::of(&module.bare, self.scopes, alias, &instance.1)
            .ok_or_else(|| Error::failed(format!("`{name}` has no `#pragma glslify: export(name)`")))?;
        self.descend(&path, &scope.apply(&module), is_conditional, &scope);
        if !is_conditional {
            self.modules.insert(instance, alias.to_owned());
        }
        Ok(())
    }

    /// None once the whole is too long to compile.
    fn text(&self, path: &Path, name: &str) -> Result<Option<String>> {
        let (real, files) = (identity(path), self.library.files);
        // An error would show a line of the file, so someone else's shader may name only what is itself shader code.
        if !kinds::SHADER.holds(&real) {
            let endings = kinds::SHADER.endings().join(", .");
            return Err(Error::failed(format!("cannot include `{name}`: only files that end in .{endings} can be")));
        }
        if self.open.len() > MAX_DEPTH {
            return Err(Error::failed(format!("includes are nested deeper than the limit of {MAX_DEPTH}")));
        }
        if self.included >= MAX_INCLUDES {
            return Err(Error::failed(format!("files are included more than the limit of {MAX_INCLUDES} times")));
        }
        if self.code.text().len() > MAX_SOURCE_BYTES {
            return Ok(None);
        }
        files.admit(path)?;
        if real.exists() && !real.is_file() {
            return Err(Error::failed(format!("cannot include `{name}`: it is not a file")));
        }
        files.read_text(path).map(Some).map_err(|error| error.hint("if it lies elsewhere, pass -I FOLDER"))
    }

    fn descend(&mut self, path: &Path, text: &str, is_conditional: bool, scope: &Scope) {
        self.included += 1;
        self.open.push(identity(path));
        self.expand(path, &File::new(path.shown(), text), is_conditional, scope);
        self.open.pop();
    }
}
