//! The lines that each site puts before and after a user's text.

use super::Dialect;
use crate::glsl::Code;
use crate::source::shader::setup::Dimensions;

const SHADERTOY_UNIFORMS: [(&str, &str, &str); 10] = [
    ("vec3", "iResolution", ""),
    ("float", "iTime", ""),
    ("float", "iTimeDelta", ""),
    ("float", "iFrameRate", ""),
    ("int", "iFrame", ""),
    ("vec4", "iMouse", ""),
    ("vec4", "iDate", ""),
    ("float", "iSampleRate", ""),
    ("float", "iChannelTime", "[4]"),
    ("vec3", "iChannelResolution", "[4]"),
];

const SHADERTOY_MAIN: &str = "void main() {
    vec4 fragreel_color = vec4(0);
    mainImage(fragreel_color, gl_FragCoord.xy);
    fragreel_out = fragreel_color;
}";

/// The ray through a texel follows OpenGL's table of cube map faces.
const SHADERTOY_CUBE_MAIN: &str = "uniform int fragreel_face;
void main() {
    vec2 fragreel_st = gl_FragCoord.xy / iResolution.xy * 2. - 1.;
    float fragreel_s = fragreel_st[0], fragreel_t = fragreel_st[1];
    vec3 fragreel_ray = fragreel_face == 0 ? vec3(1, -fragreel_t, -fragreel_s)
        : fragreel_face == 1 ? vec3(-1, -fragreel_t, fragreel_s)
        : fragreel_face == 2 ? vec3(fragreel_s, 1, fragreel_t)
        : fragreel_face == 3 ? vec3(fragreel_s, -1, -fragreel_t)
        : fragreel_face == 4 ? vec3(fragreel_s, -fragreel_t, 1) : vec3(-fragreel_s, -fragreel_t, -1);
    vec4 fragreel_color = vec4(0);
    mainCubemap(fragreel_color, gl_FragCoord.xy, vec3(0), normalize(fragreel_ray));
    fragreel_out = fragreel_color;
}";

const THREE_FRAGMENT: [(&str, &str); 3] =
    [("uniform mat4", "viewMatrix"), ("uniform vec3", "cameraPosition"), ("uniform bool", "isOrthographic")];

const THREE_VERTEX: [(&str, &str); 7] = [
    ("uniform mat4", "modelMatrix"),
    ("uniform mat4", "modelViewMatrix"),
    ("uniform mat4", "projectionMatrix"),
    ("uniform mat3", "normalMatrix"),
    ("in vec3", "position"),
    ("in vec3", "normal"),
    ("in vec2", "uv"),
];

const TWIGL_HEAD: &str = "#version 300 es
uniform vec2 r, m;
uniform float t, f, s;
uniform sampler2D b;
out vec4 o;
#define FC gl_FragCoord";

/// What a pass is, as far as its wrapping goes.
pub struct Wrapped<'a> {
    /// The types of `iChannel0` to `iChannel3`.
    pub channels: &'a [Dimensions; 4],
    pub is_cube: bool,
    pub port: Port,
}

/// What a Shadertoy shader that was made to run elsewhere brings itself. Such parts often stand in an `#if`, so only
/// compiling tells whether they are in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Nothing,
    Uniforms,
    UniformsAndMain,
}

impl Port {
    /// Those that the text allows, the likeliest first.
    pub fn candidates(dialect: Dialect, user: &Code) -> Vec<Self> {
        let is_toy = dialect == Dialect::Shadertoy;
        let mut candidates = vec![Self::Uniforms];
        candidates.extend((is_toy && user.defines_main()).then_some(Self::UniformsAndMain));
        candidates.extend((is_toy && user.mentions("uniform")).then_some(Self::Nothing));
        candidates
    }
}

pub fn wrap(dialect: Dialect, user: &Code, pass: &Wrapped<'_>) -> Code {
    let around = |head: &str, tail: &str| Code::generated(head).then(user).then(&Code::generated(tail));
    match dialect {
        Dialect::Shadertoy if pass.port == Port::UniformsAndMain => {
            Code::generated(&shadertoy_head(user, pass)).then(user)
        }
        Dialect::Shadertoy => {
            let is_plain = !pass.is_cube && pass.channels == &[Dimensions::Flat; 4] && user.looks_like_es_100();
            let (version, output) = match is_plain && !user.has_version() {
                true => ("", "#define fragreel_out gl_FragColor"),
                false => (if user.has_version() { "" } else { "#version 300 es" }, "out vec4 fragreel_out;"),
            };
            // A common way to antialias: the macro turns the user's definition into two functions.
            let undefine = if user.defines_around("mainImage") { "#undef mainImage" } else { "" };
            let main = if pass.is_cube { SHADERTOY_CUBE_MAIN } else { SHADERTOY_MAIN };
            around(
                &format!("{version}\n{}", shadertoy_head(user, pass)),
                &format!("{undefine}\n#undef main\n{output}\n{main}"),
            )
        }
        Dialect::Twigl => {
            // The site's first mode is ES 1.00, where the colour is `gl_FragColor`.
            let old_names = "#define gl_FragColor o\n#define texture2D texture";
            let helpers = needed_helpers(include_str!("twigl.glsl"), user);
            if user.mentions("main") {
                return Code::generated(&format!("{TWIGL_HEAD}\n{old_names}\n{helpers}")).then(user);
            }
            around(&format!("{TWIGL_HEAD}\n{old_names}\n{helpers}\nvoid main() {{"), "}")
        }
        Dialect::Course => preceded(&needed_helpers(include_str!("course.glsl"), user), user),
        Dialect::Three => preceded(&undeclared(&THREE_FRAGMENT, user), user),
        Dialect::Book | Dialect::Sandbox => user.clone(),
    }
}

/// Declares what three.js would, if the text uses it without declaring it.
pub fn three_vertex(user: &Code) -> Code {
    let head = undeclared(&THREE_FRAGMENT, user) + &undeclared(&THREE_VERTEX, user);
    // With `in`, the text is no longer ES 1.00, but a text that says it is must stay so.
    preceded(&if user.mentions("varying") { head.replace("in vec", "attribute vec") } else { head }, user)
}

fn preceded(head: &str, user: &Code) -> Code {
    if head.is_empty() { user.clone() } else { Code::generated(head).then(user) }
}

fn undeclared(declarations: &[(&str, &str)], user: &Code) -> String {
    let needed = declarations.iter().filter(|(_, name)| user.uses_undeclared(name));
    needed.map(|(kind, name)| format!("{kind} {name};\n")).collect()
}

fn shadertoy_head(user: &Code, pass: &Wrapped<'_>) -> String {
    let mut head = "#define HW_PERFORMANCE 1\n".to_owned();
    let mut declare = |kind: &str, name: &str, length: &str| {
        if pass.port == Port::Nothing || !user.declares_uniform(name) {
            head += &format!("uniform {kind} {name}{length};\n");
        }
    };
    for (kind, name, length) in SHADERTOY_UNIFORMS {
        declare(kind, name, length);
    }
    for (index, dimensions) in pass.channels.iter().enumerate() {
        let kind = match dimensions {
            Dimensions::Flat => "sampler2D",
            Dimensions::Cube => "samplerCube",
            Dimensions::Volume => "highp sampler3D",
        };
        declare(kind, &format!("iChannel{index}"), "");
    }
    head += &undeclared(&[("uniform float", "iGlobalTime"), ("uniform float", "iGlobalDelta")], user);
    if user.uses_undeclared("st_assert") {
        head += "void st_assert(bool holds) {}\nvoid st_assert(bool holds, int color) {}\n";
    }
    head
}

/// The paragraphs of `library` that `user` needs. Each opens with a comment that is the name it defines, and uses only
/// those before it.
fn needed_helpers(library: &str, user: &Code) -> String {
    let mut needed = String::new();
    let paragraphs: Vec<String> = library.replace('\r', "").split("\n\n").map(str::to_owned).collect();
    for paragraph in paragraphs.iter().rev() {
        let name = paragraph.trim_start_matches("// ").split([':', '\n']).next().unwrap_or_default();
        if user.uses_undeclared(name) || Code::generated(&needed).mentions(name) {
            needed = format!("{paragraph}\n{needed}");
        }
    }
    needed
}
