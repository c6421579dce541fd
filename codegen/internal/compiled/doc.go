// Package compiled tests the generated packages that are kept in the repository, by linking and running them.
// It is apart from codegen so that codegen's tests can refresh those packages when they do not build.
package compiled
