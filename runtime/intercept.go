package runtime

// WrapApprover replaces the approver that earlier options set, if any, with one that wraps it.
func WrapApprover(wrap func(Approver) Approver) Option {
	return func(o *options) {
		if o.approver != nil {
			o.approver = wrap(o.approver)
		}
	}
}
