//! How a setting that one file leaves out is taken from another.

/// Gives each listed field of `$upper` that is unset the value that `$lower` has.
macro_rules! inherit {
    ($upper:ident, $lower:ident: $($field:ident),+) => {
        $($upper.$field = $upper.$field.take().or_else(|| $lower.$field.clone());)+
    };
}
pub(crate) use inherit;
