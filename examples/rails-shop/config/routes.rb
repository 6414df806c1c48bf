# frozen_string_literal: true

Rails.application.routes.draw do
  resources :orders, only: %i[show destroy]
end
