//! The `native` object, through which our JavaScript reaches Rust, and the members of it that all parts share.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use base64::Engine;
use rquickjs::{Ctx, Object};
use serde_json::json;

use super::platform::{self, Service};
use super::{Call, Members, Outcome, Reply, exceptions, images, loading, own_realm, page_realm, uncaught, urls};
use crate::Error;
use crate::browser::PARTS;
use crate::browser::canvas2d::Canvas2d;
use crate::browser::site::Purpose;
use crate::browser::surface::Context;
use crate::browser::tab::Tab;
use crate::browser::webgl::Gl;
use crate::frame::Size;

pub const SERVICES: &[Service] = &[
    ("read", read),
    ("runFile", loading::run_file),
    ("runText", loading::run_text),
    ("addImports", |call| {
        Ok(call.tab.site.borrow_mut().imports.extend(call.texts(0)?.into_iter().zip(call.texts(1)?)).into())
    }),
    ("parseUrl", urls::parse_url),
    ("changeUrl", urls::change_url),
    ("parseQuery", urls::parse_query),
    ("writeQuery", urls::write_query),
    ("decodeText", decode_text),
    ("encodeText", |call| Ok(Reply::Bytes(call.text(0).into_bytes()))),
    ("dataUrl", data_url),
    ("loadImage", images::load_image),
    ("measureImage", images::measure_image),
    ("imageFromBytes", images::image_from_bytes),
    ("freezeImage", images::freeze_image),
    ("imageSize", images::image_size),
    ("encodePng", images::encode_png),
    ("activity", |call| with_context(call, 0, |context| Ok((context.surface().activity as u32).into()))),
    ("show", |call| with_context(call, 0, |context| Ok(context.show(call.tab).into()))),
    ("resize", |call| with_context(call, 0, |context| Ok(context.resize(size_at(call, 1))?.into()))),
    ("log", |call| Ok(call.tab.log(&call.text(0), call.flag(1)).into())),
    ("uncaught", |call| Ok(call.tab.throw(uncaught(call.tab, &call.value(0))).into())),
    ("lack", exceptions::lack),
    ("noteGap", exceptions::note),
    ("wrongOption", |call| Err(Error::usage(call.text(0)).into())),
];

pub fn install<'js>(ctx: &Ctx<'js>, tab: &Rc<Tab>) -> Outcome<()> {
    let native = Members { object: Object::new(ctx.clone())?, tab: tab.clone() };
    for &(name, service) in PARTS.iter().flat_map(|part| part.services) {
        native.define(name, service)?;
    }
    native.define_any("import", |call: &Call<'_, 'js>| Ok(platform::import(&own_realm(call.ctx()), &call.text(0))?))?;
    native.object.set("plan", ctx.json_parse(plan(tab).to_string())?)?;
    native.object.set("window", page_realm(ctx).globals())?;
    Ok(ctx.globals().set("native", native.object)?)
}

fn plan(tab: &Tab) -> serde_json::Value {
    let setup = &tab.visit.setup;
    json!({
        "url": tab.site.borrow().page.as_str(),
        "window": [tab.viewing.window.width, tab.viewing.window.height],
        "epoch": setup.date.unix_seconds() * 1000.0,
        "canvas": setup.canvas,
        "lenient": tab.viewing.is_lenient,
        "encoding": tab.visit.encoding.name(),
        "click": setup.click,
        "field": setup.field,
        "key": setup.key,
        "pointerUntil": setup.mouse.as_ref().and_then(|track| track.keyframes().last()).map(|key| key.at),
    })
}

/// The context that a native object is, of either kind.
pub fn as_context(object: &dyn Any) -> Option<&RefCell<dyn Context>> {
    match object.downcast_ref::<RefCell<Gl>>() {
        Some(gl) => Some(gl),
        None => Some(object.downcast_ref::<RefCell<Canvas2d>>()?),
    }
}

pub fn with_context<T>(call: &Call, index: usize, act: impl FnOnce(&mut dyn Context) -> Outcome<T>) -> Outcome<T> {
    let object = call.native(index);
    let context = object.as_deref().and_then(as_context).and_then(|context| context.try_borrow_mut().ok());
    act(&mut *context.ok_or_else(|| call.wrong(index, "a canvas"))?)
}

pub fn size_at(call: &Call, index: usize) -> Size {
    Size::new(call.uint(index), call.uint(index + 1))
}

fn read(call: &Call) -> Outcome {
    let purpose = if call.text(1) == "style" { Purpose::Style } else { Purpose::Data };
    Ok(call.tab.read(&call.text(0), purpose).map(|(_, resource)| Reply::Bytes(resource.bytes)).into())
}

fn decode_text(call: &Call) -> Outcome {
    let encoding =
        encoding_rs::Encoding::for_label(call.text(1).as_bytes()).ok_or_else(|| call.wrong(1, "an encoding"))?;
    Ok(call.bytes(0, |bytes, _| encoding.decode(bytes).0.into_owned())?.into())
}

fn data_url(call: &Call) -> Outcome {
    let encoded = call.bytes(1, |bytes, _| base64::engine::general_purpose::STANDARD.encode(bytes))?;
    Ok(format!("data:{};base64,{encoded}", call.text(0)).into())
}
