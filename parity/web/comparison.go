package web

import "runparity/adapters/view"

func (r *request) comparison() (*view.Document, error) { return nil, notFound("Not built yet", "") }
