package history

// BundleExtension is the usual ending of a bundle's name. Any other works too.
const BundleExtension = ".bundle"
