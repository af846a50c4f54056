//! Things that look like shaders and are not GLSL for a fragment, so that they are named rather than found at fault.

use crate::Error;
use crate::glsl::Code;

const PORT: &str = "fragreel reads GLSL: port it, or translate it with naga or SPIRV-Cross";
const CUT_OUT: &str = "save the shader alone in a file, or render the .html page that uses it";

/// Each with what to do, and its signs: a text must have all the parts of one of them.
const LANGUAGES: [(&str, &str, &[&[&str]]); 12] = [
    ("rich text", "save it as plain text; in TextEdit, choose Format, then Make Plain Text", &[&["{\\rtf"]]),
    ("a Godot shader", PORT, &[&["shader_type "]]),
    ("a Unity shader", PORT, &[&["CGPROGRAM"], &["HLSLPROGRAM"], &["Shader \"", "SubShader"]]),
    ("Metal", PORT, &[&["metal_stdlib"], &["[[stage_in]]"]]),
    ("WGSL", PORT, &[&["@fragment"], &["@compute"], &["@vertex"], &["fn ", "->", "f32"], &["fn ", "->", "vec4f"]]),
    ("HLSL", PORT, &[&["SV_Target"], &["SV_TARGET"], &["SV_Position"], &["cbuffer "], &["float4 ", ": COLOR"]]),
    ("Skia's SkSL or Android's AGSL", PORT, &[&["half4 main("]]),
    ("a LÖVE shader", "give it a `main` that calls `effect`", &[&["vec4 effect(", "Image "]]),
    ("a compute shader", "fragreel runs fragment shaders", &[&["local_size_x"]]),
    ("compiled SPIR-V", "give the GLSL that it was made from", &[&["\u{3}\u{2}#\u{7}"]]),
    ("HTML", CUT_OUT, &[&["<script"], &["<html"], &["<!DOCTYPE"]]),
    (
        "JavaScript",
        CUT_OUT,
        &[&["export default"], &["export const "], &["const ", "= `"], &["function ", "document."]],
    ),
];

/// For a text that did not compile.
pub fn name_if_foreign(code: &Code) -> Option<Error> {
    let shows = |sign: &&[&str]| sign.iter().all(|part| code.bare().contains(part));
    let (language, hint, _) = LANGUAGES.iter().find(|(.., signs)| signs.iter().any(shows))?;
    Some(Error::unsupported(format!("{} is {language}, not a GLSL fragment shader", code.name())).hint(*hint))
}
