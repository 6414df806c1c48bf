//! The name of the item around a node, as Ruby's documentation writes it: `Order#gift?`.

use super::shapes::is;
use super::tree::Expr;

/// Users store ids, which are made from this name, so it is a released format.
pub(super) fn of(expr: Expr<'_>) -> Option<String> {
    let scopes: Vec<_> = expr.scopes().collect();
    let (mut owner, mut method, mut singleton) = (Vec::new(), None, false);
    for scope in scopes.into_iter().rev() {
        if let Some(name) = namespace(scope) {
            owner.push(name);
            (method, singleton) = (None, false);
        } else if let Some(def) = scope.node().as_def_node() {
            let mark = if singleton || def.receiver().is_some() { "." } else { "#" };
            method = Some((mark, String::from_utf8_lossy(def.name().as_slice())));
        } else if is!(scope, SingletonClassNode) || scope.parent().method() == "class_methods" {
            singleton = true;
        }
    }
    match (owner.join("::"), method) {
        (owner, None) => Some(owner).filter(|owner| !owner.is_empty()),
        (owner, Some((_, method))) if owner.is_empty() => Some(method.into_owned()),
        (owner, Some((mark, method))) => Some(format!("{owner}{mark}{method}")),
    }
}

/// What a method, a class or a module calls itself.
pub(super) fn own(item: Expr<'_>) -> String {
    let receiver = item.node().as_def_node().and_then(|def| def.receiver());
    namespace(item).unwrap_or_else(|| {
        format!("{}{} ", if receiver.is_some() { "." } else { "#" }, item.method())
    })
}

/// A class, a module, or the block of `Point = Struct.new(:x, :y) do`.
fn namespace(scope: Expr<'_>) -> Option<String> {
    let node = scope.node();
    let path = node.as_class_node().map(|class| class.constant_path());
    let path = path.or_else(|| node.as_module_node().map(|module| module.constant_path()));
    let name = path.map(|path| path.location()).or_else(|| {
        let call = Some(scope.parent()).filter(|call| matches!(call.method(), "new" | "define"))?;
        Some(call.parent().node().as_constant_write_node()?.name_loc())
    })?;
    Some(String::from_utf8_lossy(name.as_slice()).split_whitespace().collect())
}
