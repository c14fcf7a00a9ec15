//! Pictures saved where asked, and compared.
