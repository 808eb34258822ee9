package web

import "runparity/adapters/view"

func (r *request) test() (*view.Document, error) { return nil, notFound("Not built yet", "") }
