//! The calls into glslang. It can crash or run away on a hostile text, so only `contain` calls [`compile`].

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::Once;
use std::{mem, ptr, slice};

use glslang_sys as sys;

use super::casts;
use super::diagnostic::Complaint;
use super::repair::Repair;
use crate::glsl::Stage;

/// Each costs a parse. A constant that is not folded needs one, and so does each constant that is made from it.
const MAX_REPAIRS: usize = 100;

/// SPIR-V, or glslang's log.
pub type Outcome = Result<Vec<u32>, String>;

/// Builds the tables of built-in names for `version`, which glslang keeps for the life of the process.
#[cfg(unix)]
pub fn prepare(version: &str) {
    with_shader(&format!("#version {version}\n"), Stage::Fragment, |shader, input| {
        // SAFETY: `with_shader` gives a live shader with its input, and the shader is not used again.
        unsafe {
            sys::glslang_shader_preprocess(shader, input);
            sys::glslang_shader_delete(shader);
        }
    });
}

/// Frees nothing, because its process is about to end, unless a program on Windows lacks `serve_if_compiler`.
pub fn compile(text: &str, stage: Stage) -> Outcome {
    let (mut text, mut is_preprocessed) = (text.to_owned(), false);
    let expand = |text: &str| preprocess(text, stage).ok();
    for _ in 0..MAX_REPAIRS {
        let log = match casts::watched(|| translate(&text, stage)) {
            (Ok(words), true) if let Some(expanded) = expand(&text) => {
                return Ok(casts::as_on_x86(&expanded, words, |text| translate(text, stage)));
            }
            (Ok(words), _) => return Ok(words),
            (Err(log), _) => log,
        };
        let complaint = Complaint::first_in(&log);
        text = match Repair::of(&complaint) {
            Some(repair) if repair.needs_preprocessing() && !is_preprocessed => match preprocess(&text, stage) {
                Ok(expanded) => {
                    is_preprocessed = true;
                    expanded
                }
                // A later macro may need mending first.
                Err(log) => {
                    let complaint = Complaint::first_in(&log);
                    Repair::of(&complaint).and_then(|repair| repair.apply(&text, &complaint, expand)).ok_or(log)?
                }
            },
            repair => repair.and_then(|repair| repair.apply(&text, &complaint, expand)).ok_or(log)?,
        };
    }
    translate(&text, stage)
}

fn preprocess(text: &str, stage: Stage) -> Result<String, String> {
    // SAFETY: `with_shader` gives a live shader with its input. The strings belong to the shader.
    with_shader(text, stage, |shader, input| unsafe {
        match sys::glslang_shader_preprocess(shader, input) {
            0 => Err(owned(sys::glslang_shader_get_info_log(shader))),
            _ => Ok(owned(sys::glslang_shader_get_preprocessed_code(shader))),
        }
    })
}

unsafe extern "C" {
    /// `TShader::setDebugInfo`, which the C interface lacks. Cargo.toml pins the version that it is found in.
    #[cfg_attr(target_env = "msvc", link_name = "?setDebugInfo@TShader@glslang@@QEAAX_N@Z")]
    #[cfg_attr(not(target_env = "msvc"), link_name = "_ZN7glslang7TShader12setDebugInfoEb")]
    fn set_debug_info(shader: *mut c_void, is_on: bool);
}

fn translate(text: &str, stage: Stage) -> Outcome {
    // SAFETY: `with_shader` gives a live shader with its input. Each step runs only if the last succeeded. Options of
    // all zeros are valid. The program owns the words, and is never freed. A shader's first field is its `TShader`.
    with_shader(text, stage, |shader, input| unsafe {
        // This numbers each local where it is declared, rather than first used, so that lowering can zero it there.
        set_debug_info(*shader.cast(), true);
        // The parser has a preprocessor of its own, which keeps columns and includes no file.
        sys::glslang_shader_set_preprocessed_code(shader, input.code);
        if sys::glslang_shader_parse(shader, input) == 0 {
            return Err(owned(sys::glslang_shader_get_info_log(shader)));
        }
        let program = sys::glslang_program_create();
        sys::glslang_program_add_shader(program, shader);
        if sys::glslang_program_link(program, input.messages.0) == 0 {
            return Err(owned(sys::glslang_program_get_info_log(program)));
        }
        let mut options =
            sys::glslang_spv_options_t { generate_debug_info: true, disable_optimizer: true, ..mem::zeroed() };
        sys::glslang_program_SPIRV_generate_with_options(program, input.stage, &mut options);
        let length = sys::glslang_program_SPIRV_get_size(program);
        Ok(slice::from_raw_parts(sys::glslang_program_SPIRV_get_ptr(program), length).to_vec())
    })
}

fn with_shader<T>(
    text: &str,
    stage: Stage,
    work: impl FnOnce(*mut sys::glslang_shader_t, &sys::glslang_input_t) -> T,
) -> T {
    static STARTED: Once = Once::new();
    // SAFETY: it has no preconditions.
    STARTED.call_once(|| _ = unsafe { sys::glslang_initialize_process() });
    let code = CString::new(text).expect("normalised text has no NUL");
    let resources = resources();
    let input = sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage: match stage {
            Stage::Vertex => sys::glslang_stage_t::Vertex,
            Stage::Fragment => sys::glslang_stage_t::Fragment,
        },
        client: sys::glslang_client_t::None,
        client_version: sys::glslang_target_client_version_t::OpenGL450,
        target_language: sys::glslang_target_language_t::None,
        target_language_version: sys::glslang_target_language_version_t::SPIRV1_0,
        code: code.as_ptr(),
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: sys::glslang_messages_t::RELAXED_ERRORS
            | sys::glslang_messages_t::SUPPRESS_WARNINGS
            | sys::glslang_messages_t::DISPLAY_ERROR_COLUMN,
        resource: &resources,
        // With no handler at all, the preprocessor would read any file that it is asked for.
        callbacks: sys::glsl_include_callbacks_t {
            include_system: Some(refuse_include),
            include_local: Some(refuse_include),
            free_include_result: None,
        },
        callbacks_ctx: ptr::null_mut(),
    };
    // SAFETY: the input, and all that it points to, outlive the work.
    work(unsafe { sys::glslang_shader_create(&input) }, &input)
}

extern "C" fn refuse_include(
    _context: *mut std::ffi::c_void,
    _name: *const c_char,
    _includer: *const c_char,
    _depth: usize,
) -> *mut sys::glsl_include_result_t {
    ptr::null_mut()
}

/// # Safety
/// `text` points to a C string.
unsafe fn owned(text: *const c_char) -> String {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// The `gl_Max...` constants of a desktop browser. The rest belong to stages that are never compiled.
fn resources() -> sys::glslang_resource_t {
    sys::glslang_resource_t {
        max_lights: 8,
        max_clip_planes: 8,
        max_clip_distances: 8,
        max_texture_units: 8,
        max_texture_coords: 8,
        max_vertex_attribs: 16,
        max_vertex_uniform_components: 16_384,
        max_vertex_uniform_vectors: 4096,
        max_fragment_uniform_components: 16_384,
        max_fragment_uniform_vectors: 4096,
        max_varying_floats: 124,
        max_varying_components: 124,
        max_varying_vectors: 31,
        max_vertex_output_vectors: 31,
        max_fragment_input_vectors: 31,
        max_vertex_texture_image_units: 32,
        max_texture_image_units: 32,
        max_combined_texture_image_units: 64,
        max_draw_buffers: 8,
        max_patch_vertices: 32,
        max_samples: 4,
        __bindgen_anon_1: sys::glslang_resource_s__bindgen_ty_1 { max_dual_source_draw_buffers_ext: 1 },
        min_program_texel_offset: -32,
        max_program_texel_offset: 31,
        limits: sys::glslang_limits_t::default(),
        // SAFETY: every field is a number or a flag.
        ..unsafe { mem::zeroed() }
    }
}
