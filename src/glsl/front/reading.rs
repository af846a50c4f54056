//! The versions of GLSL that a text may be written in, and what each needs around it.

use std::ops::Range;

use super::code::Code;
use super::diagnostic::CompileError;
use super::scan;
use crate::glsl::Stage;

/// Stands for `gl_FragColor` where ES 3.00 has none.
const MIXED_FRAG_COLOR: &str = "fragreel_FragColor";

const DESKTOP_VERSIONS: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

/// The first version with all that ES 3.00 has, given four extensions, and with its rule for `#line`.
const LIFTED_VERSION: u32 = 330;

const LIFTING_EXTENSIONS: [&str; 4] =
    ["shading_language_420pack", "shader_bit_encoding", "shading_language_packing", "separate_shader_objects"];

/// Names of ES 1.00 and its extensions, with what later versions call them.
const OLD_LOOKUPS: [(&str, &str); 6] = [
    ("texture2DLodEXT", "textureLod"),
    ("texture2DProjLodEXT", "textureProjLod"),
    ("textureCubeLodEXT", "textureLod"),
    ("texture2DGradEXT", "textureGrad"),
    ("texture2DProjGradEXT", "textureProjGrad"),
    ("textureCubeGradEXT", "textureGrad"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Es(u32),
    /// ES 3.00 that also takes the words of 1.00, as three.js arranges.
    Mixed,
    Desktop(u32),
    /// Desktop GLSL, which forgives more, for a text that says it is this version of ES.
    Lifted(u32),
}

/// The readings to try in turn, and the text without the directives that are dealt with here.
pub fn plan(code: &Code) -> Result<(Vec<Reading>, String), CompileError> {
    // glslang continues a `//` comment past a `\` only in later versions.
    let mut body =
        scan::blanked(code.text(), scan::comments(code.text()).filter(|at| code.text()[at.clone()].starts_with("//")));
    let mut blank = |bytes: Range<usize>| body.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
    // `#line` would send errors to lines that the file does not have, so it is kept only where its effect can be seen.
    let sees_lines = code.mentions("__LINE__") || code.mentions("__FILE__");
    let (mut declared, mut crowded) = (None, Vec::new());
    for directive in scan::directives(code.bare()) {
        match directive.name {
            "version" => {
                blank(directive.bytes.clone());
                declared.get_or_insert(directive);
            }
            // No pragma changes the picture, and glslang is stricter about their form than browsers are.
            "pragma" if !directive.rest.ends_with('\\') => blank(directive.bytes),
            "line" if !sees_lines => blank(directive.bytes),
            // glslang has what this WebGL extension adds, but not its name.
            "extension" if directive.rest.starts_with("GL_EXT_draw_buffers") => blank(directive.bytes),
            // glslang ignores a definition with no space after its name, such as `#define END;`.
            "define" => {
                let meaning = directive.rest.trim_start_matches(scan::is_word_char);
                if meaning.starts_with(|c: char| !c.is_whitespace() && !matches!(c, '(' | '\\')) {
                    crowded.push(directive.bytes.end - meaning.len());
                }
            }
            _ => {}
        }
    }
    let mut body = scan::insert_at(&body, crowded, " ");
    // The prelude must not count, unless the text numbers its own lines.
    if sees_lines && code.prelude_lines() > 0 && !scan::directives(code.bare()).any(|found| found.name == "line") {
        body = body.replace("__LINE__", &format!("(__LINE__ - {})", code.prelude_lines()));
    }
    let Some(directive) = declared else {
        return Ok((vec![Reading::Es(100), Reading::Mixed, Reading::Desktop(LIFTED_VERSION)], body));
    };
    let readings = match scan::words(directive.rest).next().and_then(|number| number.parse().ok()) {
        Some(version @ (100 | 300 | 310 | 320)) => vec![Reading::Es(version), Reading::Lifted(version)],
        Some(version) if DESKTOP_VERSIONS.contains(&version) && version < LIFTED_VERSION => {
            vec![Reading::Desktop(version), Reading::Desktop(LIFTED_VERSION)]
        }
        Some(version) if DESKTOP_VERSIONS.contains(&version) => vec![Reading::Desktop(version)],
        _ => {
            let error = CompileError::on_line(code, directive.line, format!("there is no GLSL `{}`", directive.rest));
            return Err(error.hint("write `#version 300 es`, or leave the line out"));
        }
    };
    Ok((readings, body))
}

impl Reading {
    /// What follows `#version`.
    pub fn version(self) -> String {
        match self {
            Self::Es(100) => "100".to_owned(),
            Self::Es(version) => format!("{version} es"),
            Self::Mixed => "300 es".to_owned(),
            Self::Desktop(version @ ..150) => version.to_string(),
            // The core profile declares `texture2D`, and then fails an assertion when it is called.
            Self::Desktop(version) => format!("{version} compatibility"),
            Self::Lifted(_) => Self::Desktop(LIFTED_VERSION).version(),
        }
    }

    /// The whole text for glslang, in which `body` begins at line 1.
    pub fn wrap(self, body: &str, stage: Stage) -> String {
        let mut text = format!("#version {}\n", self.version());
        let is_desktop = matches!(self, Self::Desktop(_) | Self::Lifted(_));
        let is_old_desktop = matches!(self, Self::Desktop(version) if version < LIFTED_VERSION);
        if is_desktop && !is_old_desktop {
            text.extend(LIFTING_EXTENSIONS.map(|name| format!("#extension GL_ARB_{name} : enable\n")));
        }
        if !is_desktop {
            text += "precision highp float; precision highp int;\n";
        }
        // WebGL's default. glslang gives offsets only to blocks with a standard layout.
        if matches!(self, Self::Es(300..) | Self::Mixed | Self::Lifted(_)) {
            text += "layout(std140) uniform;\n";
        }
        let mut macros = Vec::new();
        if matches!(self, Self::Mixed | Self::Lifted(_) | Self::Desktop(LIFTED_VERSION)) {
            macros.extend(OLD_LOOKUPS);
        }
        if self == Self::Mixed {
            macros.extend([("attribute", "in"), ("varying", if stage == Stage::Vertex { "out" } else { "in" })]);
            macros.extend([("texture2D", "texture"), ("textureCube", "texture"), ("texture2DProj", "textureProj")]);
            if stage == Stage::Fragment && scan::occurrences(body, "gl_FragColor").next().is_some() {
                macros.push(("gl_FragColor", MIXED_FRAG_COLOR));
                text += &format!("out vec4 {MIXED_FRAG_COLOR};\n");
            }
        }
        text.extend(macros.iter().map(|(name, meaning)| format!("#define {name} {meaning}\n")));
        let mut body = body.to_owned();
        if let Self::Lifted(version) = self {
            // Names like these cannot be defined, so others of the same length take their places.
            for (name, stand_in, value) in [("GL_ES", "gL_ES", 1), ("__VERSION__", "_version_es", version)] {
                let places: Vec<_> = scan::occurrences(&body, name).collect();
                places.into_iter().for_each(|bytes| body.replace_range(bytes, stand_in));
                text += &format!("#define {stand_in} {value}\n");
            }
        }
        text + if is_old_desktop { "#line 0\n" } else { "#line 1\n" } + &body
    }
}
