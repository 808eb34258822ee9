package web

import "runparity/adapters/view"

func (r *request) overview() (*view.Document, error) { return nil, notFound("Not built yet", "") }
