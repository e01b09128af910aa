//! Which of the game's constants and statics become functions, so that a switch can be in them.

use std::collections::HashSet;

use syn::visit::{self, Visit};

#[derive(Default)]
pub struct Constants {
    free: HashSet<String>,
    associated: HashSet<String>,
    /// The compiler needs the values of these.
    in_types: HashSet<String>,
    is_in_type: bool,
}

impl Constants {
    pub fn of<'a>(files: impl Iterator<Item = &'a syn::File>) -> Self {
        let mut constants = Self::default();
        files.for_each(|file| constants.visit_file(file));
        constants
    }

    pub fn is_function(&self, name: &syn::Ident, is_associated: bool) -> bool {
        let (name, all) =
            (name.to_string(), if is_associated { &self.associated } else { &self.free });
        all.contains(&name) && !self.in_types.contains(&name)
    }

    /// The game imports a free constant by its name, and names an associated one with its type.
    pub fn names_function(&self, path: &syn::Path) -> bool {
        path.segments.last().is_some_and(|it| self.is_function(&it.ident, path.segments.len() > 1))
    }
}

impl Visit<'_> for Constants {
    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.free.insert(item.ident.to_string());
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        self.free.insert(item.ident.to_string());
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.associated.insert(item.ident.to_string());
    }

    fn visit_type_array(&mut self, array: &syn::TypeArray) {
        self.is_in_type = true;
        self.visit_expr(&array.len);
        self.is_in_type = false;
    }

    fn visit_expr_path(&mut self, expr: &syn::ExprPath) {
        let last = expr.path.segments.last().filter(|_| self.is_in_type);
        self.in_types.extend(last.map(|it| it.ident.to_string()));
        visit::visit_expr_path(self, expr);
    }
}
