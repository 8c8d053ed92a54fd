//! A `Debug` that names a type and a few facts about it. A derived one would print every pixel.

/// Implements `Debug` with only the listed fields: `short_debug!(Type, |it| { label: expression, ... })`.
macro_rules! short_debug {
    ($name:ident $(<$lifetime:lifetime>)?, |$it:pat_param| { $($label:ident: $value:expr),* $(,)? }) => {
        impl std::fmt::Debug for $name $(<$lifetime>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $it = self;
                formatter.debug_struct(stringify!($name))$(.field(stringify!($label), &$value))*.finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use short_debug;
