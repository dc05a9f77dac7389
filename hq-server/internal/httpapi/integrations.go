package httpapi

func (s *Server) routeIntegrations() {}
