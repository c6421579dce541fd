package diag

// TooManyTools is the one limit of a provider that the compiler cannot work around.
const TooManyTools Code = 601
